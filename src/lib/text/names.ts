export function freeName(wanted: string, taken: string[], separator = ' '): string {
  let name = wanted;
  for (let suffix = 2; taken.includes(name); suffix++) name = `${wanted}${separator}${suffix}`;
  return name;
}
