// Small helpers that the other scripts share.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
export const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });
