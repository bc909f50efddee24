/** The short forms for channels, and the Apprise URL that each makes of what was typed. */

export type Typed = Record<string, string>;

export interface FormField {
  name: string;
  label: string;
  help?: string;
  placeholder?: string | ((typed: Typed) => string);
  choices?: Record<string, string>;
  isPassword?: boolean;
  isWide?: boolean;
}

interface Form {
  title: string;
  /** Offered as the channel's name. */
  name: string;
  fields: FormField[];
  /** Throws a `Fault`. */
  url(typed: Typed): string;
}

/** Its message never quotes what was typed. */
export class Fault extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

const once = encodeURIComponent;
// Apprise decodes a sender, and a webhook's parameters, two times.
const twice = (text: string) => once(once(text));

const PORTS: Record<string, string> = { starttls: "587", ssl: "465", insecure: "25" };
const securityOf = (typed: Typed) => typed.security ?? "starttls";
const trimmed = (typed: Typed, name: string) => (typed[name] ?? "").trim();

function mailUrl(typed: Typed): string {
  const [server, user, password] = [
    trimmed(typed, "server"),
    trimmed(typed, "user"),
    typed.password,
  ];
  const port = trimmed(typed, "port") || PORTS[securityOf(typed)];
  const sender = trimmed(typed, "sender") || user;
  const isIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(server);
  if (!isIpv6 && !/^[\w.-]+$/.test(server)) {
    throw new Fault("server", "Give the server’s name alone, such as smtp.example.org.");
  }
  if (!/^\d+$/.test(port ?? "") || Number(port) < 1 || Number(port) > 65_535) {
    throw new Fault("port", "Give a number from 1 to 65535.");
  }
  if (user && !password) throw new Fault("password", "Give the password, or leave User empty.");
  if (password && !user) throw new Fault("user", "Give the user whose password this is.");
  if (!/\S@\S/.test(sender)) throw new Fault("sender", "Give the address that the mail is from.");
  const login = password ? `${once(user)}:${once(password)}@` : "";
  const to = trimmed(typed, "to");
  // With `smtp`, Apprise guesses nothing from the server's name.
  const query = `smtp=${server}&mode=${securityOf(typed)}&from=${twice(sender)}`;
  return `mailto://${login}${isIpv6 ? `[${server}]` : server}:${port}?${query}${to && `&to=${once(to)}`}`;
}

function webhookUrl(typed: Typed): string {
  const text = trimmed(typed, "address");
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw new Fault("address", "Give a whole address that starts with https:// or http://.");
  }
  const { protocol, username, password, host, pathname, searchParams } = new URL(text);
  const pairs: [string, string][] = [];
  searchParams.forEach((value, name) => void pairs.push([name, value]));
  if (/\/\/|;[^/]*\/?$/.test(pathname) || new Map(pairs).size < pairs.length) {
    throw new Fault(
      "address",
      "Apprise would change an address with // or ; in its path, or with a parameter twice. " +
        "Give one without.",
    );
  }
  const query = pairs.map(([name, value]) => `-${twice(name)}=${twice(value)}`);
  // Apprise keeps a path's last slash only if the whole URL ends with one.
  if (query.length && /.\/$/.test(pathname)) query.push("/");
  const login = username && `${username}${password && `:${password}`}@`;
  const scheme = protocol === "https:" ? "jsons" : "json";
  return `${scheme}://${login}${host}${pathname}${query.length ? `?${query.join("&")}` : ""}`;
}

/** Apprise reads these services' own addresses. */
function pasted(shape: RegExp, otherwise: string) {
  return (typed: Typed) => {
    if (!shape.test(trimmed(typed, "address"))) throw new Fault("address", otherwise);
    return trimmed(typed, "address");
  };
}

const address = (label: string, placeholder: string, help: string): FormField[] => [
  { name: "address", label, placeholder, help, isWide: true },
];

export const FORMS = {
  mail: {
    title: "Mail",
    name: "mail",
    fields: [
      { name: "server", label: "SMTP server", placeholder: "smtp.example.org", isWide: true },
      {
        name: "security",
        label: "Security",
        choices: { starttls: "STARTTLS", ssl: "SSL/TLS", insecure: "None" },
      },
      { name: "port", label: "Port", placeholder: (typed) => PORTS[securityOf(typed)] ?? "" },
      { name: "user", label: "User" },
      { name: "password", label: "Password", isPassword: true },
      {
        name: "sender",
        label: "Sender",
        placeholder: ({ user }) => (user?.includes("@") ? user : "Reports <reports@example.org>"),
        isWide: true,
      },
      {
        name: "to",
        label: "Default recipients",
        help: "Addresses, with commas between them. With none, mail goes to the sender.",
        isWide: true,
      },
    ],
    url: mailUrl,
  },
  slack: {
    title: "Slack",
    name: "slack",
    fields: address(
      "Webhook address",
      "https://hooks.slack.com/services/…",
      "In Slack, add an incoming webhook for a channel, and copy its address.",
    ),
    url: pasted(
      /^https:\/\/hooks\.slack(-gov)?\.com\//i,
      "Paste the address that Slack gave you. It starts with https://hooks.slack.com/.",
    ),
  },
  teams: {
    title: "Teams",
    name: "teams",
    fields: address(
      "Webhook address",
      "https://….powerplatform.com/…",
      "In Teams, open a channel’s Workflows, add one that posts webhook requests, and copy its address.",
    ),
    url: pasted(
      /^https:\/\/[^/]+\/(.+\/)?workflows\/.+[?&]sig=/i,
      "Paste the whole address of a Workflows webhook. Office 365 connectors are not supported.",
    ),
  },
  webhook: {
    title: "Webhook",
    name: "webhook",
    fields: address(
      "Webhook address",
      "https://example.org/hook",
      "Each message is posted to it as JSON, with a title, a message and a type.",
    ),
    url: webhookUrl,
  },
  other: {
    title: "Other",
    name: "alerts",
    fields: address("Apprise URL", "discord://…", "For any other service that Apprise reaches."),
    url: pasted(/\S/, "Give the service’s URL, as Apprise’s documentation writes it."),
  },
} satisfies Record<string, Form>;

export type Kind = keyof typeof FORMS;

/** From Apprise's name for a service. */
export function kindOf(service: string | null): Kind {
  if (service?.includes("Teams") && !service.includes("Webex")) return "teams";
  const kinds: Record<string, Kind> = { "E-Mail": "mail", Slack: "slack", JSON: "webhook" };
  return kinds[service ?? ""] ?? "other";
}
