# From the repository's root: docker build -f deploy/Dockerfile -t cambium-bot .
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
# The image holds the release tarball, installed as a user would. Its optional Node is for machines with an older one.
RUN npm run pack \
 && npm install --global --prefix /opt/cambium ./dist/cambium-[0-9]*.tgz \
 && rm -rf /opt/cambium/lib/node_modules/cambium/node_modules/node-linux-*

FROM node:24-bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates git tini \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 0700 /data
COPY --from=build /opt/cambium /opt/cambium
# The user below cannot write the installation, so its bytecode is made now, for this image's Node.
RUN node /opt/cambium/lib/node_modules/cambium/dist/precompile.js
ENV PATH=/opt/cambium/bin:$PATH

# A published port does not reach the container's loopback.
ENV CAMBIUM_HOME=/data \
    CAMBIUM_WEBHOOK__HOST=0.0.0.0 \
    CAMBIUM_OBSERVABILITY__HTTP__ENABLED=true \
    CAMBIUM_OBSERVABILITY__HTTP__PORT=3210
USER node
WORKDIR /data
VOLUME /data
EXPOSE 8788
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.CAMBIUM_OBSERVABILITY__HTTP__PORT}/health/ready`).then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "cambium-bot"]
