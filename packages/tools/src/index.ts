export { checkImage } from "./files/check-image.ts";
export { FILE_EDIT, type FileEdit } from "./files/file-edit.ts";
export { createFiles } from "./files/port.ts";
export { fileTools } from "./files/tools.ts";
export { gitTools } from "./git/tools.ts";
