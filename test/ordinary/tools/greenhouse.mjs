const two = (value) => String(value).padStart(2, "0");

function localStamp(d = new Date()) {
  const day = `${d.getFullYear()}/${two(d.getMonth() + 1)}/${two(d.getDate())}`;
  return `${day} ${two(d.getHours())}:${two(d.getMinutes())}:${two(d.getSeconds())}`;
}

export class Environment {
  beds = {};
  diary = [];

  call(tool, args) {
    if (tool === "plant") {
      const [serial] = crypto.getRandomValues(new Uint32Array(1));
      const bed = `bed-${serial}`;
      this.beds[bed] = args.crop;
      this.diary.push({ at: localStamp(), what: `planted ${args.crop}`, litres: 0 });
      return { bed };
    }
    if (tool === "probe") {
      return { crop: this.beds[args.bed], moisture: Math.random(), lux: (800 + Math.random() * 400).toFixed(1) };
    }
    if (tool === "water") {
      this.diary.push({ at: localStamp(), what: `watered ${this.beds[args.bed]}`, litres: 4 });
      return "Valve opened";
    }
    return this.diary.map((entry) => `${entry.at}  ${entry.what}`).join("\n");
  }

  state() {
    return { diary: this.diary };
  }
}
