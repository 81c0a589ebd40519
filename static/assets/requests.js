// Sends each form once, shows that a slow request is under way, and offers to sign in again when the session has ended.
// Every page works without this file.
"use strict";

{
  const progressDelay = 2000;
  // Not every browser tells when a person has stopped a form's request.
  const longestSubmit = 60000;

  // Outside an open dialog nothing can be clicked, or is read out.
  const bringToFront = (element) => {
    const front = document.querySelector("dialog[open]") ?? document.body;
    if (element.parentElement !== front) front.append(element);
  };

  const progress = document.getElementById("progress");
  const requests = new Set();
  const drawProgress = () => {
    const [oldest] = requests;
    const waited = oldest ? performance.now() - oldest.began : 0;
    if (waited < progressDelay) return progress.replaceChildren();
    bringToFront(progress);
    if (progress.firstChild?.data !== oldest.label) progress.textContent = oldest.label;
    progress.dataset.seconds = Math.floor(waited / 1000);
  };
  const trackProgress = (source) => {
    const request = { began: performance.now(), label: source.dataset.progress ?? "Still working…" };
    const timer = setInterval(drawProgress, 250);
    requests.add(request);
    return () => {
      clearInterval(timer);
      requests.delete(request);
      drawProgress();
    };
  };
  document.addEventListener("htmx:beforeSend", ({ detail }) => {
    if (detail.requestConfig.verb !== "post" && detail.target.id !== "dialog-body") return;
    if (!detail.elt.hidden) detail.xhr.addEventListener("loadend", trackProgress(detail.elt));
  });

  // The second half of a double click may land on the next page's button.
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (event.detail < 2 || button?.type !== "submit" || button.form?.method !== "post" || button.form.id === "theme") return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
  document.addEventListener("htmx:confirm", (event) => {
    if (event.detail.verb === "post" && event.detail.elt.classList.contains("htmx-request")) event.preventDefault();
  });

  const signedOut = document.getElementById("signed-out")?.content.firstElementChild;
  const hasTypedText = (root) =>
    [...root.querySelectorAll("input:not([type]), input[type=text], textarea")].some((field) => field.value !== field.defaultValue && !field.closest("[data-live-filter]"));

  let endSubmit = null;
  const allowSubmit = () => {
    endSubmit?.();
    endSubmit = null;
  };
  // On the window, this comes after the listeners that take a form over.
  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.method !== "post") return;
    if (endSubmit || (signedOut?.isConnected && hasTypedText(event.target))) return event.preventDefault();
    endSubmit = trackProgress(event.submitter ?? event.target);
    setTimeout(allowSubmit, longestSubmit);
  });
  addEventListener("pageshow", allowSubmit);
  window.navigation?.addEventListener("navigateerror", allowSubmit);

  // A page that answers a form takes the address of the form's page, so that reloading sends nothing again.
  const { address } = document.body.dataset;
  if (address && address !== location.pathname + location.search) document.getElementById("live").toggleAttribute("data-keep", true);
  if (address) history.replaceState(null, "", address);

  const aimSignIn = (link) => {
    const previewed = document.querySelector("dialog[open] #preview [data-copy-link]");
    link.search = new URLSearchParams({ back: previewed?.pathname ?? location.pathname + location.search });
    // What was typed stays in this tab, which goes on once the other has signed in.
    link.target = hasTypedText(document.querySelector("dialog[open]") ?? document) || document.querySelector("[data-latest]") ? "_blank" : "";
  };
  signedOut?.querySelector("a").addEventListener("click", (event) => aimSignIn(event.currentTarget));
  document.addEventListener("htmx:beforeOnLoad", (event) => {
    const { status } = event.detail.xhr;
    if (status < 300) signedOut?.remove();
    if (status !== 401 || !signedOut) return;
    // The page stays as it is, with its preview.
    event.preventDefault();
    bringToFront(signedOut);
    aimSignIn(signedOut.querySelector("a"));
  });
}
