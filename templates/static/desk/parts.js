// A structured artifact as a form, with a field for each part. It writes JSON into the editor's text, which is what is
// previewed, kept in the browser and saved. The artifact's schema adds hints, choices and the shape of a new item.
(() => {
  const [text, pane] = ["text", "parts"].map((id) => document.getElementById(id));
  const root = JSON.parse(document.getElementById("schema").textContent);
  let data, ids = 0;

  function make(tag, attributes = {}, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) if (value != null) element.setAttribute(name, value);
    element.append(...children);
    return element;
  }
  const titled = (key) => key.replace(/[\s_-]+/g, " ").trim().replace(/^./, (first) => first.toUpperCase());
  const typeOf = (value) => (value == null ? null : Array.isArray(value) ? "array" : typeof value);

  // The schema that applies to a value, with one plain type. The value's own type wins, so that nothing is lost.
  function shapeOf(given, value) {
    const { $ref, anyOf, oneOf, allOf, ...schema } = Object(given);
    if ($ref) return shapeOf({ ...root.$defs[$ref.split("/").pop()], ...schema }, value);
    const branches = (anyOf ?? oneOf ?? allOf ?? []).map((branch) => shapeOf(branch));
    const types = branches.length ? branches.map(({ type }) => type) : [schema.type].flat();
    const plain = types.map((type) => (type === "integer" ? "number" : type));
    const type = typeOf(value) ?? plain.find((each) => each !== "null") ?? (plain.includes("null") ? "null" : "string");
    return { ...branches.find((branch) => branch.type === type), ...schema, type, nullable: plain.includes("null") };
  }

  function blank(schema) {
    const shape = shapeOf(schema);
    if (shape.nullable) return null;
    if (shape.type === "object") {
      return Object.fromEntries((shape.required ?? []).map((key) => [key, blank(shape.properties?.[key])]));
    }
    return shape.enum?.[0] ?? shape.const ?? { array: [], boolean: false, number: shape.minimum ?? 0 }[shape.type] ?? "";
  }

  // With no schema to go by, a new item takes the shape of the first.
  function schemaLike(value) {
    if (typeOf(value) !== "object") return { type: typeOf(value) };
    const properties = Object.fromEntries(Object.entries(value).map(([key, each]) => [key, schemaLike(each)]));
    return { type: "object", properties, required: Object.keys(value) };
  }

  function control(shape, value, set) {
    const choices = shape.enum ?? (shape.type === "boolean" ? [true, false] : null);
    if (choices) {
      const all = [...new Set([...choices, value ?? null])];
      const words = (choice) => (typeof choice === "boolean" ? (choice ? "Yes" : "No") : String(choice ?? ""));
      const select = make("select", {}, ...all.map((choice) => make("option", {}, words(choice))));
      select.selectedIndex = all.indexOf(value ?? null);
      select.addEventListener("input", () => set(all[select.selectedIndex]));
      return select;
    }
    const isNumber = shape.type === "number";
    const box = isNumber
      ? make("input", { type: "number", step: "any", min: shape.minimum, max: shape.maximum })
      : make("textarea", { rows: Math.ceil(String(value).length / 45) || 1 }); // For browsers without `field-sizing`.
    box.value = value ?? "";
    box.required = isNumber && !shape.nullable && value !== undefined;
    box.addEventListener("input", () =>
      set(!box.value && (shape.nullable || isNumber) ? null : isNumber ? box.valueAsNumber : box.value));
    return box;
  }

  // `place` names a part for a screen reader: "Options 2, Pros 1". A list's item has no visible label.
  function part(schema, value, set, label, place) {
    const shape = shapeOf(schema, value);
    const id = `part-${++ids}`;
    const hint = label && shape.description ? [make("p", { class: "hint", id: `${id}-hint` }, shape.description)] : [];
    const named = { "aria-label": place, "aria-describedby": hint[0]?.id };
    if (shape.type === "array" || shape.type === "object") {
      const inside = shape.type === "array" ? [list(shape, value ?? [], set, place)] : group(shape, value ?? {}, set, place);
      return make("fieldset", { class: "part", ...named }, ...(label ? [make("legend", {}, label)] : []), ...hint, ...inside);
    }
    const box = control(shape, value, set);
    for (const [name, words] of Object.entries({ id, ...named })) if (words) box.setAttribute(name, words);
    return make("div", { class: "field" }, ...(label ? [make("label", { for: id }, label)] : []), ...hint, box);
  }

  function group(shape, object, set, place) {
    const keys = new Set([...Object.keys(object), ...Object.keys(shape.properties ?? {})]);
    return [...keys].map((key) => {
      const setOne = (value) => ((object[key] = value), set(object));
      return part(shape.properties?.[key], object[key], setOne, titled(key), [place, titled(key)].filter(Boolean).join(", "));
    });
  }

  function list(shape, items, set, place) {
    const holder = make("div", { class: "items" });
    const schema = shape.items ?? schemaLike(items[0]);
    // Drawing anew takes the focus away, so each change says where it belongs.
    function button(content, name, isOff, change) {
      const element = make("button", { type: "button", class: "btn quiet small", "aria-label": name, title: name }, ...content);
      element.disabled = isOff;
      element.addEventListener("click", () => {
        const [index, wanted] = change();
        set(items);
        draw();
        const row = holder.children[index];
        (row.querySelector(wanted) ?? row.querySelector("textarea, input, select") ?? row).focus();
      });
      return element;
    }
    const icon = (name) => make("span", { class: "material-symbols-outlined icon", "aria-hidden": true }, name);
    function row(item, index) {
      const name = `${place} ${index + 1}`;
      const up = button([icon("arrow_upward")], `Move ${name} up`, !index, () => {
        items.splice(index - 1, 0, ...items.splice(index, 1));
        return [index - 1, ":scope > .item-tools > :first-child:enabled"];
      });
      const remove = button([icon("close")], `Remove ${name}`, items.length <= (shape.minItems ?? 0), () => {
        items.splice(index, 1);
        return [index, "textarea"];
      });
      const setOne = (value) => ((items[index] = value), set(items));
      return make("div", { class: "item" }, part(schema, item, setOne, "", name), make("div", { class: "item-tools" }, up, remove));
    }
    function draw() {
      const isFull = items.length >= (shape.maxItems ?? Infinity);
      const add = button([icon("add"), "Add"], `Add to ${place}`, isFull, () => [items.push(blank(schema)) - 1, "textarea"]);
      holder.replaceChildren(...items.map(row), add);
    }
    draw();
    return holder;
  }

  function write() {
    text.value = JSON.stringify(data, null, 2);
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // A text that is no JSON object stays in the plain editor.
  function show() {
    try {
      data = JSON.parse(text.value);
    } catch {
      data = null;
    }
    text.hidden = typeOf(data) === "object";
    pane.hidden = !text.hidden;
    if (text.hidden) pane.replaceChildren(...group(shapeOf(root, data), data, write, ""));
  }
  text.addEventListener("editor:replaced", show);
  show();
})();
