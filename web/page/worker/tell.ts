/** The worker's way of speaking to its page. */
import type { News } from "../messages";

export function tell(news: News): void {
  postMessage(news);
}
