// The least that a durable bot could do: store a message, acknowledge it, ask the model, store the answer.
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { openDatabase } from "@cambium/journal";

const [file = "", port, model] = process.argv.slice(2);
const db = await openDatabase(file, [
  `CREATE TABLE messages (cursor INTEGER PRIMARY KEY, chat TEXT, id TEXT, content TEXT, answer TEXT, UNIQUE (chat, id))`,
]);
const chats = new Map<string, Promise<unknown>>();

async function answer(chat: string, id: string, content: string): Promise<void> {
  const body = JSON.stringify({ stream: true, messages: [{ role: "user", content }] });
  const stream = await new Promise<string>((resolve) =>
    request(`${model}/chat/completions`, { method: "POST" }, (response) => resolve(text(response))).end(body),
  );
  const said = JSON.parse(stream.slice("data: ".length, stream.indexOf("\n"))).choices[0].delta.content;
  const sql = "UPDATE messages SET answer = ? WHERE chat = ? AND id = ?";
  await db.write(() => db.run(sql, said, chat, id), { sync: true });
}

createServer(async (incoming, response) => {
  if (incoming.method === "GET") {
    const query = new URL(incoming.url ?? "", "http://relay").searchParams;
    const sql = "SELECT cursor, id AS replyTo FROM messages WHERE chat = ? AND cursor > ? AND answer NOT NULL";
    response.end(JSON.stringify({ messages: db.all(sql, query.get("chatId"), Number(query.get("after"))) }));
    return;
  }
  const { chatId, id, content } = JSON.parse(await text(incoming));
  const sql = "INSERT INTO messages (chat, id, content) VALUES (?, ?, ?)";
  await db.write(() => db.run(sql, chatId, id, content), { sync: true });
  response.writeHead(202).end("{}");
  chats.set(
    chatId,
    Promise.resolve(chats.get(chatId)).then(() => answer(chatId, id, content)),
  );
}).listen(Number(port), "127.0.0.1");
