// The questions that wait for a model, what they cost, and the way to have them answered.
import { get, post } from "./api.js";
import { fill, h, meter, plural, sentence } from "./dom.js";
import { act } from "./toast.js";

const KINDS = { judge: "judge notes", cover: "compare with your skills", write: "write", review: "review" };
export const tasksBar = h(".tasks", { role: "region", "aria-label": "Tasks", hidden: true });
let drawn = "";

export async function pollTasks() {
  const { stale, ...now } = await get("/tasks");
  if (JSON.stringify(now) === drawn) return;
  drawn = JSON.stringify(now);
  const { tasks, run } = now;
  tasksBar.hidden = !tasks.open && !run.running;
  fill(
    tasksBar,
    run.running ? progress(now) : offer(now),
    run.problems.map((problem) => h("p.problem", sentence(problem))),
  );
}

function offer({ tasks, revision, model, daily_tokens }) {
  const kinds = Object.entries(tasks.kinds).map(([kind, count]) => `${count} to ${KINDS[kind] ?? "check a draft"}`);
  const cost = `${plural(tasks.open, "task")} for a model (${kinds.join(", ")}), about ${plural(tasks.tokens, "token")}.`;
  if (!model)
    return h("p", `${cost} `, sentence("Type `/amem` in Claude Code. The first time, run `amem connect claude`."));
  const onclick = () => act(() => post("/tasks/run", { revision }));
  return [
    h("p", `${cost} Answers may open more, up to ${plural(daily_tokens, "token")} a day.`),
    h("button", { "data-key": "run", onclick }, `Run with ${model}`),
  ];
}

function progress({ tasks, model, run: { answered, stopping } }) {
  const onclick = () => act(() => post("/tasks/stop"));
  return [
    h("p", `${model} has answered ${answered} of ${answered + tasks.open}.`, stopping && " It stops after this one."),
    meter(answered, answered + tasks.open, "Tasks answered"),
    h("button", { "data-key": "stop", disabled: stopping, onclick }, "Stop"),
  ];
}
