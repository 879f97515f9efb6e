// Return the layout faults of the current slide, at every recorded setting of its sliders.
(minFontSize) => {
  const slide = Reveal.getCurrentSlide();
  const main = slide.querySelector("main");
  const faults = new Set();
  const isOutside = (box, container) =>
    Math.max(container.left - box.left, box.right - container.right, container.top - box.top, box.bottom - container.bottom) > 2;
  const measureOverlap = (a, b, first, last) => Math.min(a[last], b[last]) - Math.max(a[first], b[first]);

  // A drawing's labels are paths inside an <img>, so an inline copy of the SVG is measured instead.
  function checkDrawing(image) {
    const svgText = atob(image.src.split(",")[1]);
    const drawing = new DOMParser().parseFromString(svgText, "image/svg+xml").documentElement;
    drawing.style = `position: fixed; left: 0; top: 0; width: ${image.width}px; height: ${image.height}px`;
    document.body.append(drawing);
    const frame = drawing.getBoundingClientRect();
    const previousBoxes = [];
    for (const label of drawing.querySelectorAll("g[id^=text_] g[transform]")) {
      const box = label.getBoundingClientRect();
      const name = label.parentNode.innerHTML.match(/<!--(.*?)-->/s)?.[1];
      if (measureOverlap(box, frame, "top", "bottom") <= 0) continue; // it is on another slide
      const { a, b } = label.getScreenCTM();
      const size = 100 * Math.hypot(a, b); // Matplotlib draws letters 100 units high
      if (size < minFontSize - 0.1) faults.add(`small label: ${name} at ${size.toFixed(1)}`);
      if (isOutside(box, frame)) faults.add(`cut label: ${name}`);
      for (const other of previousBoxes) {
        if (Math.min(measureOverlap(box, other, "top", "bottom"), measureOverlap(box, other, "left", "right")) > 3)
          faults.add(`overlapping label: ${name}`);
      }
      previousBoxes.push(box);
    }
    drawing.remove();
  }

  function checkLayout() {
    for (const container of slide.querySelectorAll("header, main")) {
      const edges = container.getBoundingClientRect();
      const allowed = { left: 0, right: 1280, top: edges.top, bottom: Math.min(edges.bottom, 720) };
      for (const element of container.querySelectorAll(":not(svg *)")) {
        const box = element.getBoundingClientRect();
        if (!box.width) continue;
        const name = `<${element.localName}> ${element.textContent.slice(0, 30)}`;
        const isTooWide = element.matches("figcaption, pre, p") && element.scrollWidth > element.clientWidth + 12;
        if (isOutside(box, allowed) || isTooWide) faults.add(`overflow: ${name}`);
        if (parseFloat(getComputedStyle(element).fontSize) < minFontSize) faults.add(`small text: ${name}`);
      }
    }
    for (const formula of slide.querySelectorAll("header svg > g, main svg > g")) {
      if (1000 * formula.getScreenCTM().a < minFontSize) faults.add("small formula"); // 1000 units high
    }
    main.querySelectorAll("img[src^='data:image/svg']").forEach(checkDrawing);
  }

  if (slide.querySelector("[data-mjx-error], [fill=red]")) faults.add("bad formula");
  if (/\\[([]/.test(slide.textContent)) faults.add("formula left as TeX");
  checkLayout();
  const sheet = main.querySelector(".sheet");
  const initialChildren = sheet && [...sheet.children];
  for (const template of main.querySelectorAll("template")) {
    sheet.replaceChildren(template.content.cloneNode(true));
    checkLayout();
  }
  sheet?.replaceChildren(...initialChildren);
  return [...faults];
}
