import { useEffect, useState } from "preact/hooks";
import { ONCE, useDebounced, useQuery } from "../../api/hooks";
import type { HolidayList } from "../../api/operations";
import { Problem } from "../../ui/controls";
import { appending, listAt, type Path } from "../document";
import { Field, useForm, type Wiring } from "../fields";
import { Chips } from "./Chips";
import { codeNamed, likeliestFirst } from "./places";

const MAX_SEARCH_LENGTH = 200;
const MAX_SHOWN = 60;

export function HolidayField({ path }: { path: Path }) {
  const { rule, edit } = useForm();
  const add = (code: string) =>
    listAt(rule, path).includes(code) || edit(appending(rule, path, code));
  return (
    <Field wide label="Holidays of" paths={[path]}>
      {(wiring) => (
        <>
          <Search wiring={wiring} onChoose={add} />
          <Chips path={path} controlId={wiring.id} show={(code) => <Named code={code} />} />
        </>
      )}
    </Field>
  );
}

function Named({ code }: { code: string }) {
  const { data } = useQuery("list_holidays", { search: code }, ONCE);
  const name = data?.lists.find((each) => codeNamed(each, code))?.name;
  return <>{name ? `${name} (${code})` : code}</>;
}

function Search({ wiring, onChoose }: { wiring: Wiring; onChoose(code: string): void }) {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const search = useDebounced(text.trim(), 150);
  const query = useQuery("list_holidays", search && text ? { search } : null, ONCE);
  const isCurrent = query.isCurrent && search === text.trim();
  const found = likeliestFirst(query.data?.lists ?? [], search).slice(0, MAX_SHOWN);
  const listId = `${wiring.id}-found`;
  const activeId = found.length ? `${listId}-${active}` : undefined;

  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  function type(next: string) {
    setText(next);
    setActive(0);
  }

  function choose(place: HolidayList) {
    onChoose(codeNamed(place, search) ?? place.code);
    type("");
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length) setActive((active + step + found.length) % found.length);
    else if (event.key === "Enter" && isCurrent && found[active]) choose(found[active]);
    else if (event.key === "Escape" && text) type("");
    else return;
    event.preventDefault();
  }

  return (
    <>
      <input
        {...wiring}
        role="combobox"
        aria-autocomplete="list"
        aria-expanded={found.length > 0}
        aria-controls={listId}
        aria-activedescendant={activeId}
        autocomplete="off"
        spellcheck={false}
        maxLength={MAX_SEARCH_LENGTH}
        placeholder="Search for a country, region or market"
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div id={listId} role="listbox" aria-label="Found" class="ja-found" hidden={!found.length}>
        {found.map((place, index) => (
          <button
            key={place.code}
            id={`${listId}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onMouseDown={(event) => event.preventDefault()} // The search keeps the focus.
            onClick={() => choose(place)}
          >
            <span class="ja-grow">{place.name}</span>{" "}
            <span class="ja-muted">{[place.code, ...place.aliases].join(", ")}</span>
          </button>
        ))}
      </div>
      {search && isCurrent && !found.length && !query.error && (
        <p class="ja-help" role="status">
          Nothing has that name or code. Try its English name.
        </p>
      )}
      <Problem error={query.error} />
    </>
  );
}
