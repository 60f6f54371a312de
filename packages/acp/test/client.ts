// The tests of the built program reach the official client library through this package's dependency on it.
export { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
