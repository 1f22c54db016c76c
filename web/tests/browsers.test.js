import assert from "node:assert/strict";
import { test } from "node:test";
import { CHROMIUM, FIREFOX, findBrowser } from "./browsers.js";

test("the tests find browsers where Windows and macOS keep them", () => {
  const windows = { platform: "win32", env: { PATH: "C:\\a;C:\\b", ProgramFiles: "C:\\Programs" } };
  const mac = { platform: "darwin", env: { PATH: "/usr/bin", HOME: "/Users/ada" } };
  for (const [browser, machine, program] of [
    [CHROMIUM, windows, "C:\\Programs\\Google\\Chrome\\Application\\chrome.exe"],
    [FIREFOX, windows, "C:\\Programs\\Mozilla Firefox\\firefox.exe"],
    [CHROMIUM, mac, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
    [FIREFOX, mac, "/Users/ada/Applications/Firefox.app/Contents/MacOS/firefox"],
  ]) {
    assert.equal(
      findBrowser(browser, machine, (place) => place === program),
      program,
    );
  }
});
