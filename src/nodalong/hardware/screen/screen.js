// The participant's screen. Pepper's tablet runs Chrome 44, so this is ES5, and uses no fetch.
// All text goes in as text, never as markup.
(function () {
  "use strict";
  var PATIENCE_MS = 5000, RETRY_MS = 500, LONG_TEXT = 140;
  var holder = document.getElementById("view"), lost = document.getElementById("lost"), had = "";

  // `done` is given the reply, or null if there was none.
  function ask(method, path, body, done) {
    var request = new XMLHttpRequest();
    request.open(method, path);
    request.timeout = PATIENCE_MS;
    request.onloadend = function () {
      var json = /json/.test(request.getResponseHeader("Content-Type"));
      if (done) done(json ? JSON.parse(request.responseText) : null);
    };
    if (method === "POST") request.setRequestHeader("Content-Type", "application/json");
    request.send(method === "POST" ? JSON.stringify(body) : null);
  }

  function add(parent, tag, className, text) {
    var made = parent.appendChild(document.createElement(tag));
    made.className = className;
    made.textContent = text || "";
    made.dir = "auto";
    return made;
  }

  function each(parent, selector, action) {
    Array.prototype.forEach.call(parent.querySelectorAll(selector), action);
  }

  function drawShown(view, box) {
    box.className = "shown";
    if (view.picture) add(box, "div", "picture").style.backgroundImage = "url(" + view.image.src + ")";
    if (view.text) add(box, "p", view.text.length > LONG_TEXT ? "text long" : "text", view.text);
    var row = add(box, "div", "buttons");
    function enable(on) {
      each(row, "button", function (button) { button.disabled = !on; });
    }
    (view.buttons || []).forEach(function (label, index) {
      var button = add(row, "button", "", label);
      button.onclick = function () {
        button.className = "touched";
        enable(false);
        ask("POST", "answer/" + view.id, index, function (reply) {
          if (reply) return;
          button.className = "";
          enable(true);
        });
      };
      // The tablet makes a click of a touch only after some time.
      button.addEventListener("touchend", function (event) {
        var at = event.changedTouches[0];
        event.preventDefault();
        if (document.elementFromPoint(at.clientX, at.clientY) === button) button.click();
      });
    });
    enable(view.open);
  }

  function drawItem(item, box, answers) {
    var card = add(box, "div", "item");
    card.setAttribute("data-item", item.key);
    add(card, "p", "", item.text);
    if (!item.choices.length) {
      var input = add(card, "input", "");
      input.setAttribute("aria-label", item.text);
      input.autocomplete = "off";
      input.placeholder = item.hint;
      input.oninput = function () { answers[item.key] = input.value; };
      return;
    }
    var row = add(card, "div", "choices");
    row.setAttribute("role", "radiogroup");
    item.choices.forEach(function (choice) {
      var button = add(row, "button", "", choice[1]);
      button.setAttribute("role", "radio");
      button.onclick = function () {
        answers[item.key] = choice[0];
        card.className = "item";
        each(row, "button", function (other) { other.setAttribute("aria-checked", other === button); });
      };
    });
  }

  function drawForm(view, box) {
    var answers = Object.create(null);
    box.className = "form";
    view.forms.forEach(function (form) {
      if (form.title) add(box, "h1", "", form.title);
      if (form.instructions) add(box, "p", "", form.instructions);
      form.items.forEach(function (item) { drawItem(item, box, answers); });
      if (form.source) add(box, "p", "source", form.source);
    });
    var problem = add(box, "p", "problem");
    problem.setAttribute("role", "alert");
    view.buttons.forEach(function (label, index) {
      add(box, "button", index ? "plain" : "", label).onclick = function () {
        ask("POST", "answer/" + view.id, { button: index, answers: answers }, function (reply) {
          var amiss = (reply && reply.items) || [];
          problem.textContent = reply ? reply.error || "" : lost.textContent;
          each(box, ".item", function (card) {
            card.className = amiss.indexOf(card.getAttribute("data-item")) < 0 ? "item" : "item unanswered";
          });
          if (amiss.length) box.querySelector(".unanswered").scrollIntoView();
        });
      };
    });
  }

  function draw(view) {
    if (view.id !== had) return;
    holder.textContent = "";
    (view.forms ? drawForm : drawShown)(view, add(holder, "div", ""));
    window.scrollTo(0, 0);
    ask("POST", "seen/" + view.id, null);
  }

  // A picture and its buttons appear together, so that response times count from one moment.
  function take(view) {
    had = view.id;
    if (!view.picture) return draw(view);
    view.image = new Image();
    view.image.onload = view.image.onerror = function () { draw(view); };
    view.image.src = "picture/" + view.id;
  }

  function watch() {
    ask("GET", "news?had=" + had, null, function (view) {
      var wasLost = !lost.hidden;
      lost.hidden = !!view;
      if (!view) return void setTimeout(watch, RETRY_MS);
      if (view.id !== had) take(view);
      else if (wasLost) ask("POST", "seen/" + had, null);
      watch();
    });
  }
  watch();
})();
