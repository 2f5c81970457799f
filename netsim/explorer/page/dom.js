// Making elements. Text is only ever added as text, so a label can never become markup.

export const byId = (id) => document.getElementById(id);

export const html = (tag, ...rest) => filled(document.createElement(tag), ...rest);

export const svg = (tag, ...rest) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...rest);

function filled(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const short = (number, digits = 4) => String(Number(number.toPrecision(digits)));
