/** Says what scripts run on. */
import type { Opened } from "../messages";
import { element } from "./dom";
import { dismiss, notify } from "./notices";

export function nameDevice(device: Opened | undefined): string {
  return device?.kind === "started" ? `WebGPU: ${device.adapter}` : "CPU interpreter";
}

export function showDevice(device: Opened): void {
  const label = element("device", HTMLSpanElement);
  // Every worker says so again, and a notice that was dismissed should stay so.
  if (label.textContent === nameDevice(device)) {
    return;
  }
  label.textContent = label.title = nameDevice(device);
  if (device.kind === "started") {
    dismiss("device");
  } else {
    const text = `Scripts run on the CPU interpreter, which is slower, since ${device.reason}.`;
    notify("device", text, "warning");
  }
}

/** For a worker that failed before it was given a job. */
export function showFailure(message: string): void {
  element("device", HTMLSpanElement).textContent = "";
  notify("device", `Lockstep could not start: ${message}. Run tries again.`, "bad");
}
