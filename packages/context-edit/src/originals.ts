import {
  CambiumError,
  type Content,
  type Entry,
  type ImageBlock,
  type Label,
  passagesOf,
  type SessionContext,
  withdrawnIn,
} from "@cambium/protocol";

/** Something as it first was, whatever has been done to the context since, unless its author has deleted it. */
export interface Original {
  entry: Entry;
  text: string;
  images: ImageBlock[];
}

export async function originalOf({ journal, info, state }: SessionContext, label: Label): Promise<Original> {
  const entry = await journal.labelled(info.id, label);
  const passage = entry && passagesOf(entry).find((each) => each.label === label);
  if (!entry || !passage) {
    throw new CambiumError("not_found", `Nothing has the id ${label}. A result's id is the [rN] that it starts with.`);
  }
  const left = withdrawnIn(state)[label];
  if (left !== undefined) return { entry, text: left, images: [] };
  const text = passage.full ? Buffer.from(await journal.getBlob(passage.full)).toString() : passage.text;
  const content: Content[] = "content" in entry ? entry.content : [];
  return { entry, text, images: content.filter((block) => block.type === "image") };
}
