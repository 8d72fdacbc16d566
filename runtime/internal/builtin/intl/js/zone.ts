import { localZone, type Zone, zone } from "native:intl";

const two = (n: number): string => `${n}`.padStart(2, "0");
const american: Record<string, string> = {
  E: "Eastern",
  C: "Central",
  M: "Mountain",
  P: "Pacific",
  AK: "Alaska",
  A: "Atlantic",
};

function offsetName(seconds: number, long: boolean): string {
  const [sign, hours, minutes] = [
    seconds < 0 ? "-" : "+",
    Math.floor(Math.abs(seconds) / 3600),
    Math.floor(Math.abs(seconds) / 60) % 60,
  ];
  return long ? `GMT${sign}${two(hours)}:${two(minutes)}` : `GMT${sign}${hours}${minutes ? `:${two(minutes)}` : ""}`;
}

export class TimeZone {
  readonly name: string;
  readonly #at: Zone;

  constructor(asked: string | undefined) {
    const name = asked === undefined ? localZone() : `${asked}`;
    const fixed = /^([+-])(\d\d):?(\d\d)?$/.exec(name);
    const capitalised = name.toLowerCase().replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase());
    this.name = /^(etc\/)?(utc|gmt)$/i.test(name) ? "UTC" : zone(name) ? name : capitalised;
    const found: Zone | null = fixed
      ? () => ["", Number(`${fixed[1]}60`) * (60 * Number(fixed[2]) + Number(fixed[3] ?? 0))]
      : zone(asked === undefined ? "" : this.name);
    if (!found || asked === "" || name === "Local") throw new RangeError(`Invalid time zone specified: ${asked}`);
    this.#at = found;
    this.name ||= found(Date.now())[1] === 0 ? "UTC" : offsetName(found(Date.now())[1], true).slice("GMT".length);
  }

  /** A date whose UTC fields are those of the zone's clocks at that time. */
  clockAt(time: number): Date {
    return new Date(time + this.#at(time)[1] * 1000);
  }

  /** Only UTC and the zones of North America have names. The others are told by their offset. */
  nameAt(time: number, style: string): string {
    const [abbreviation, offset] = this.#at(time);
    const long = style.startsWith("long");
    const [, region, season] = (offset < 0 && /^(AK|[ECMPA])([SD])T$/.exec(abbreviation)) || [];
    if (style.endsWith("Offset")) return offsetName(offset, long);
    if (this.name === "UTC") return long ? "Coordinated Universal Time" : "UTC";
    if (!region) return offset === 0 ? (long ? "Greenwich Mean Time" : "GMT") : offsetName(offset, long);
    if (style.endsWith("Generic")) return long ? `${american[region]} Time` : `${region}T`;
    return long ? `${american[region]} ${season === "S" ? "Standard" : "Daylight"} Time` : abbreviation;
  }
}
