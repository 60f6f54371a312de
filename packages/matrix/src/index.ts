export { brief } from "./briefing.ts";
export { createMatrixChannel, type MatrixChannel } from "./channel.ts";
export * from "./client/index.ts";
export { findRoom } from "./find-room.ts";
export { sidebarOf } from "./job-reports.ts";
export type { JobLedger, MatrixOptions, RoomJob } from "./options.ts";
export { chatOf, keyOf, MATRIX, type Place, placeOf } from "./place.ts";
export { isAttached } from "./remote/bindings.ts";
export type { MatrixSettings } from "./settings.ts";
