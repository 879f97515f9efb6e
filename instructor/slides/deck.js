// MathJax, which loads after this file, reads its settings here. Without its menu it fetches nothing.
window.MathJax = { options: { enableMenu: false, menuOptions: { settings: { assistiveMml: false } } } };

// Each output of an explorer is in a template, whose data-settings lists the settings that show it.
for (const form of document.querySelectorAll("main form")) {
  const main = form.parentElement;
  const sliders = [...form.querySelectorAll("input")];
  const findTemplate = () =>
    main.querySelector(`[data-settings~="${sliders.map((slider) => slider.value).join("-")}"]`);
  const showOutput = (changedSlider) => {
    if (!findTemplate()) {
      for (const other of sliders) if (other !== changedSlider) other.value = other.defaultValue;
    }
    main.querySelector(".sheet").replaceChildren(findTemplate().content.cloneNode(true));
    for (const slider of sliders) {
      [...slider.nextElementSibling.children].forEach((label, stopIndex) =>
        label.classList.toggle("current", stopIndex === slider.valueAsNumber),
      );
    }
  };
  form.addEventListener("input", (event) => showOutput(event.target));
  form.addEventListener("pointerup", () => document.activeElement.blur()); // arrow keys change slides again
  showOutput();
}

// Each answer appears at a key press, under its question.
for (const answer of document.querySelectorAll(".answer main p")) answer.classList.add("fragment");

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 10,
  center: false,
  controls: false,
  hash: true,
  slideNumber: "c",
  transition: "none",
  backgroundTransition: "none",
  pdfSeparateFragments: false,
  plugins: [RevealNotes],
});
