// Lights the last of `steps`, and writes beside each branch why it was taken.
function lightTree(holder, steps, running = true, scroll = true) {
  const reasons = new Map(), current = running ? steps.at(-1)?.path : undefined;
  for (const step of steps) reasons.set(step.path, step.reason ?? "");
  for (const node of holder.querySelectorAll("li")) {
    const path = node.dataset.path;
    node.classList.toggle("visited", reasons.has(path));
    node.classList.toggle("lit", path === current);
    node.classList.toggle("above", current?.startsWith(`${path}/`) ?? false);
    node.children[1].textContent = reasons.get(path) ?? "";
  }
  if (scroll) showLitStep(holder);
}

function showLitStep(holder) {
  const lit = holder.querySelector(".lit > p");
  if (lit) holder.scrollTop += lit.getBoundingClientRect().top - holder.getBoundingClientRect().top - holder.clientHeight / 2;
}
