// Names and values as they are written in an expression.

/** @param {string} name */
export const quoted = (name) => (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) ? name : `"${name.replaceAll('"', '""')}"`);

/** @param {{id: string, dataset: string}} field */
export const reference = ({ id, dataset }) => `${quoted(dataset)}.${quoted(id.slice(dataset.length + 1))}`;

/** @param {string} value */
export const literal = (value) => `'${value.replaceAll("'", "''")}'`;
