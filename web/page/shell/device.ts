/** Lets the visitor pick what scripts run on, and says what that came to. */
import { BACKENDS, type Backend, type Opened } from "../messages";
import { element } from "./dom";
import { dismiss, notify } from "./notices";
import { recall, remember } from "./storage";

const LOOKING = "Looking for a device…";
const label = element("device", HTMLSpanElement);

/** Gives the visitor's last choice. `onPick` hears of each later one. */
export function offerBackends(onPick: (backend: Backend) => void): Backend {
  const picker = element("backend", HTMLSelectElement);
  const named = (name: string | undefined) => BACKENDS.find((it) => it === name) ?? "auto";
  picker.value = named(recall("backend"));
  picker.onchange = () => {
    remember("backend", picker.value);
    label.textContent = label.title = LOOKING;
    dismiss("device");
    onPick(named(picker.value));
  };
  return named(picker.value);
}

export function nameDevice(device: Opened | undefined): string {
  return device?.kind === "started" ? `WebGPU: ${device.adapter}` : "CPU interpreter";
}

export function showDevice(device: Opened): void {
  // Every worker says so again, and a notice that was dismissed should stay so.
  if (label.textContent === nameDevice(device)) {
    return;
  }
  label.textContent = label.title = nameDevice(device);
  if (device.kind === "started-on-cpu" && device.reason !== undefined) {
    const text = `Scripts run on the CPU interpreter, which is slower than a GPU, since ${device.reason}.`;
    notify("device", text, "warning");
  } else {
    dismiss("device");
  }
}

/** For a worker that failed before it was given a job. */
export function showFailure(message: string): void {
  label.textContent = "";
  notify("device", `Lockstep could not start: ${message}. Run tries again.`, "bad");
}
