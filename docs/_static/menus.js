// The theme has each menu button twice, and listens only to the first, which is hidden.
document.addEventListener("DOMContentLoaded", () => {
  for (const selector of [".primary-toggle", ".secondary-toggle"]) {
    const [first, ...others] = document.querySelectorAll(selector);
    for (const button of others) button.addEventListener("click", () => first.click());
  }
});
