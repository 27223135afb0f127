// Places a directed graph in layers, with few crossings. It knows nothing of drawing.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{layer: number, breadth: number, at: number, before: Slot[], after: Slot[]}} Slot */

const SWEEPS = 6;

/**
 * Centres of nodes, and the points that each edge passes. An edge that closes a cycle is `back`.
 * @template {{from: string, to: string, back?: boolean}} E
 * @param {string[]} ids
 * @param {E[]} allEdges
 * @param {{width: number, height: number, direction: 'right' | 'down'}} node
 */
export function layOut(ids, allEdges, { width, height, direction }) {
  const [length, breadth, layerGap, gap] = direction === 'right' ? [width, height, 56, 14] : [height, width, 28, 20];
  const known = new Set(ids);
  const edges = allEdges.filter(({ from, to }) => known.has(from) && known.has(to));
  const { layerOf, back } = assignLayers(ids, edges);

  /** @type {Slot[][]} */
  const layers = [];
  const addSlot = (/** @type {number} */ layer, /** @type {number} */ size) => {
    /** @type {Slot} */
    const slot = { layer, breadth: size, at: 0, before: [], after: [] };
    (layers[layer] ??= []).push(slot);
    return slot;
  };
  const slots = Object.fromEntries(ids.map((id) => [id, addSlot(layerOf.get(id) ?? 0, breadth)]));
  // An edge has a thin slot in each layer that it crosses, so that it passes between nodes.
  // Forward edges to one node share theirs.
  /** @type {Record<string, Slot[]>} */
  const lanes = Object.fromEntries(ids.map((id) => [id, []]));
  const chains = edges.map((edge) => {
    const [first, last] = [slots[edge.from], slots[edge.to]].sort((a, b) => a.layer - b.layer);
    const [chain, lane] = [[first], back.has(edge) ? [] : lanes[edge.to]];
    for (let layer = first.layer + 1; layer <= last.layer; layer++) {
      const slot = layer === last.layer ? last : (lane[layer] ??= addSlot(layer, 0));
      chain.at(-1)?.after.push(slot);
      slot.before.push(chain[chain.length - 1]);
      chain.push(slot);
    }
    return chain;
  });
  arrange(layers.filter(Boolean), gap);

  const all = layers.flat();
  const low = Math.min(0, ...all.map((slot) => slot.at - slot.breadth / 2));
  const high = Math.max(0, ...all.map((slot) => slot.at + slot.breadth / 2));
  /** @type {(along: number, across: number) => Point} */
  const point = (along, across) => (direction === 'right' ? { x: along, y: across } : { x: across, y: along });
  /** @type {(slot: Slot, side: number, shift?: number) => Point} */
  const on = (slot, side, shift = 0) =>
    point(slot.layer * (length + layerGap) + (length * (1 + side)) / 2, slot.at - low + shift);
  const extent = point(Math.max(0, layers.length * (length + layerGap) - layerGap), high - low);
  return {
    width: extent.x,
    height: extent.y,
    centres: new Map(ids.map((id) => [id, on(slots[id], 0)])),
    routes: edges.map((edge, at) => {
      const chain = chains[at];
      // A backward edge meets its nodes off centre, on the side where it runs, clear of the forward one.
      const side = chain.length > 2 && chain[1].at > chain[0].at ? 1 : -1;
      const shift = (/** @type {Slot} */ slot) => (back.has(edge) ? (side * slot.breadth) / 4 : 0);
      const points = chain.flatMap((slot) => [on(slot, -1, shift(slot)), on(slot, 1, shift(slot))]).slice(1, -1);
      return { edge, back: back.has(edge), points: chain[0] === slots[edge.from] ? points : points.reverse() };
    }),
  };
}

/**
 * Each node lies one layer past its furthest predecessor, and a source just before its first use.
 * @template {{from: string, to: string, back?: boolean}} E
 * @param {string[]} ids
 * @param {E[]} edges
 */
function assignLayers(ids, edges) {
  const back = new Set(edges.filter((edge) => edge.back));
  const leaving = Map.groupBy(edges, (edge) => edge.from);
  const forward = (/** @type {string} */ id) => (leaving.get(id) ?? []).filter((edge) => !back.has(edge));
  const open = new Set();
  /** @type {Set<string>} */
  const finished = new Set();
  const visit = (/** @type {string} */ id) => {
    if (finished.has(id)) return;
    open.add(id);
    for (const edge of forward(id)) {
      if (open.has(edge.to)) back.add(edge);
      else visit(edge.to);
    }
    open.delete(id);
    finished.add(id);
  };
  ids.forEach(visit);
  /** @type {Map<string, number>} */
  const layerOf = new Map();
  const layer = (/** @type {string} */ id) => layerOf.get(id) ?? 0;
  for (const id of [...finished].reverse()) {
    for (const { to } of forward(id)) layerOf.set(to, Math.max(layer(to), layer(id) + 1));
  }
  for (const id of ids.filter((it) => !layerOf.has(it) && forward(it).length)) {
    layerOf.set(id, Math.min(...forward(id).map(({ to }) => layer(to))) - 1);
  }
  return { layerOf, back };
}

/**
 * Sweeps back and forth, moving each slot towards the median of its neighbours.
 * @param {Slot[][]} layers
 * @param {number} gap
 */
function arrange(layers, gap) {
  for (const layer of layers) spread(layer, () => 0, gap);
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const side = sweep % 2 ? 'after' : 'before';
    for (const layer of sweep % 2 ? layers.toReversed() : layers) {
      const wanted = new Map(layer.map((slot) => [slot, median(slot, slot[side])]));
      const wish = (/** @type {Slot} */ slot) => wanted.get(slot) ?? 0;
      layer.sort((a, b) => wish(a) - wish(b));
      spread(layer, wish, gap);
    }
  }
}

/**
 * A node follows nodes before it follows passing edges, which keeps the main line straight.
 * @param {Slot} slot
 * @param {Slot[]} neighbours
 */
function median(slot, neighbours) {
  const nodes = neighbours.filter((it) => it.breadth);
  const places = (nodes.length ? nodes : neighbours).map((it) => it.at).sort((a, b) => a - b);
  const middle = (places.length - 1) / 2;
  return places.length ? (places[Math.floor(middle)] + places[Math.ceil(middle)]) / 2 : slot.at;
}

/**
 * The places nearest to the wishes that keep order and distance: slots that collide move as one block.
 * @param {Slot[]} layer
 * @param {(slot: Slot) => number} wish
 * @param {number} gap
 */
function spread(layer, wish, gap) {
  /** @type {{start: number, weight: number, members: [Slot, number][]}[]} */
  const blocks = [];
  let offset = 0;
  for (const slot of layer) {
    offset += slot.breadth / 2;
    /** @type {typeof blocks[number]} */
    let block = { start: wish(slot) - offset, weight: slot.breadth ? 50 : 1, members: [[slot, offset]] };
    for (let last = blocks.at(-1); last && last.start > block.start; last = blocks.at(-1)) {
      const weight = last.weight + block.weight;
      const start = (last.start * last.weight + block.start * block.weight) / weight;
      block = { start, weight, members: [...last.members, ...block.members] };
      blocks.pop();
    }
    blocks.push(block);
    offset += slot.breadth / 2 + gap;
  }
  for (const { start, members } of blocks) for (const [slot, own] of members) slot.at = start + own;
}
