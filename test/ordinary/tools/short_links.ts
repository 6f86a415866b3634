import { nanoid } from "nanoid";

interface Link {
  slug: string;
  url: string;
  visits: number;
  redirect: number;
}

export class Environment {
  private readonly links: Link[] = [];

  async call(tool: string, args: Record<string, string>): Promise<unknown> {
    if (tool === "shorten") {
      const slug = nanoid(10);
      this.links.push({ slug, url: args.url, visits: 0, redirect: 301 });
      return { short: `https://sho.example/${slug}`, manageCode: nanoid() };
    }
    if (tool === "visit") {
      const link = this.links.find((each) => each.slug === args.slug);
      if (!link) throw new Error(`no link ${args.slug}`);
      link.visits += 1;
      return `Redirecting to ${link.url}`;
    }
    return this.links.map(({ slug, visits }) => ({ slug, visits }));
  }

  state() {
    return { links: this.links };
  }
}
