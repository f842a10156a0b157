// Inputs to try the daemon with.

import { pointsInput, textInput } from "./inputs.js";

const CAPITALS = `Paris,48.86,2.35 Amsterdam,52.37,4.9 Athens,37.98,23.73 Belgrade,44.82,20.46
  Berlin,52.52,13.4 Bern,46.95,7.45 Brussels,50.85,4.35 Bucharest,44.43,26.1 Budapest,47.5,19.04
  Copenhagen,55.68,12.57 Dublin,53.35,-6.26 Helsinki,60.17,24.94 Kyiv,50.45,30.52 Lisbon,38.72,-9.14
  Ljubljana,46.06,14.51 London,51.51,-0.13 Madrid,40.42,-3.7 Oslo,59.91,10.75 Prague,50.08,14.44
  Riga,56.95,24.11 Rome,41.9,12.5 Sarajevo,43.86,18.41 Sofia,42.7,23.32 Stockholm,59.33,18.07
  Tallinn,59.44,24.75 Tirana,41.33,19.82 Valletta,35.9,14.51 Vienna,48.21,16.37 Vilnius,54.69,25.28
  Warsaw,52.23,21.01`.split(/\s+/);

// `place` makes a point of its index and a seeded source of numbers from 0 to 1.
function generated(stem, count, place) {
  let state = 20231;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  return pointsInput(stem, Array.from({ length: count }, (_, i) => place(i, random).map(Math.round)));
}

const polar = (radius, angle) => [radius * Math.cos(angle), radius * Math.sin(angle)];

export const EXAMPLES = {
  "30 capitals": () => textInput("capitals", ["name,lat,lon", ...CAPITALS, ""].join("\n")),
  "200 at random": () => generated("random", 200, (_, random) => [1500 * random(), 1000 * random()]),
  "1,000 in towns": () => generated("towns", 1000, (i, random) => {
    const town = i % 23;
    const [x, y] = polar(2000 * Math.sqrt(town), 2.4 * town);
    const [dx, dy] = polar((300 + 90 * (town % 5)) * Math.sqrt(-2 * Math.log(random())), 6.283 * random());
    return [1.5 * x + dx, y + dy];
  }),
  "5,000 in a galaxy": () => generated("galaxy", 5000, (i, random) => {
    const out = Math.sqrt(random()) * (0.6 + 0.4 * random());
    const stray = (random() + random() + random() - 1.5) * (i % 5 < 4 ? 0.7 : 3);
    const [x, y] = polar(1e5 * out, 7 * out + Math.PI * (i % 2) + stray);
    return [1.3 * x, y];
  }),
};
