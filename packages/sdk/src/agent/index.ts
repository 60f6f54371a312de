export { agentHistory, agentPrompt, agentTrajectory } from "./inspect.ts";
export { borrowAgent } from "./run.ts";
