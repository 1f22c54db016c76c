/** A script waits for a file where it stands, so this blocks, as only a worker may. */

/** Gives the finished request, whose response is an `ArrayBuffer`. It throws if none came. */
export function getBlocking(url: string): XMLHttpRequest {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  // Has the browser ask the server whether the copy that it has will do.
  request.setRequestHeader("cache-control", "max-age=0");
  request.send();
  return request;
}
