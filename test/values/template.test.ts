import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { type JsonObject, parseJson, stringifyJson } from '../../shared/values/json.ts';
import { references, render, renderIfPresent, renderText, renderUrl } from '../../shared/values/template.ts';

const SEEDED = { seed: 7, numRuns: 300 };
const data =
  parseJson(`{"id":9007199254740993,"long":0.12345678901234567890123,"no":false,"zero":0,"none":null,"text":"",
  "word":"abc","code":"{{ id }}","object":{"a":1},"list":[1,"b"],"nodes":{"get-bill":{"output":{"size":3}}},
  "lines":[{"n":"a","price":0.1,"paid":true},{"n":"b","price":0.2}]}`) as JsonObject;
const fault = (code: string, text = '') => expect.objectContaining({ code, message: expect.stringContaining(text) });

afterEach(() => vi.unstubAllEnvs());

describe('rendering', () => {
  it.each([
    ['{{ id }}', '9007199254740993'],
    ['{{ nodes.get-bill.output.size }}', '3'],
    ['{{ nodes["get-bill"].output.size }}', '3'],
    ['{{ nil }}', 'null'],
    ['{{ true }}', 'true'],
    ['{{ list.size }} {{ word.size }} {{ list.first }} {{ list[-1] }}', '"2 3 1 b"'],
    ['{{ list }} {{ none }} {{ long }}', '"[1,\\"b\\"] null 0.12345678901234567890123"'],
    ['{{ no | default: 1 }}', 'false'],
    ['{{ zero | default: 1 }}', '0'],
    ['{{ text | default: 1 }}', '""'],
    ['{{ none | default: 1 }}', '1'],
    ['{{ none.a | default: nil }}', 'null'],
    ['{{ word | default: gone }}', '"abc"'],
    ['{{ gone | default: lost | default: 2 }}', '2'],
    ['{{ gone | upcase | default: 2 }}', '2'],
    ['{{ 0.1 | plus: 0.2 }}', '0.3'],
    ['{{ 19.99 | times: 100 }}', '1999'],
    ['{{ id | plus: 2 }}', '9007199254740995'],
    ['{{ id | minus: 9007199254740993 }}', '0'],
    ['{{ 1999 | divided_by: 100 }}', '19.99'],
    ['{{ 1 | divided_by: 3 }}', '0.333333333333333'],
    ['{{ 1.005 | round: 2 }}', '1.01'],
    ['{{ -1.5 | floor }} {{ -1.5 | ceil }} {{ -1 | modulo: 3 }} {{ 5 | fixed: 2 }}', '"-2 -1 2 5.00"'],
    ['{{ "12.50" | to_number }}', '12.5'],
    ['{{ lines | sum: "price" }}', '0.3'],
    ['{{ lines | where: "paid" | map: "n" }}', '["a"]'],
    ['{{ lines | find: "n", "z" }}', 'null'],
    ['{{ lines | sort: "price" | reverse | map: "n" | join: "," | upcase }}', '"B,A"'],
    ['{{ list | push: nil | push: 1 | uniq }}', '[1,"b",null]'],
    ['{{ id | json }}', '"9007199254740993"'],
    ['{{ "" | append: list | append: id }}', '"[1,\\"b\\"]9007199254740993"'],
    ['{{ code }} {{ code | strip }}', '"{{ id }} {{ id }}"'],
    [
      '{% for l in lines %}{{ forloop.index }}{{ l.n }}{% unless forloop.last %},{% endunless %}{% endfor %}',
      '"1a,2b"',
    ],
    ['{% capture c %}{{ list }}{% endcapture %}{{ c }}', '"[1,\\"b\\"]"'],
    ['{% if id > 9007199254740992 and none == nil and text == empty %}y{% endif %}', '"y"'],
    ['{% if gone | default: false %}y{% else %}{{ list }}{% endif %}', '"[1,\\"b\\"]"'],
    ['{% case word %}{% when "abc" %}{{ list }}{% endcase %}', '"[1,\\"b\\"]"'],
    ['{% assign a = gone | default: no %}{{ a }}', '"false"'],
    ['{% raw %}{{ id }}{% endraw %}', '"{{ id }}"'],
  ])('%s gives %s', (template, json) => {
    expect(stringifyJson(render(template, data))).toBe(json);
  });

  it('renders deeply, leaves keys alone and keeps identity', () => {
    const result = render(parseJson('{"{{ id }}":["{{ object }}"],"__proto__":"{{ zero }}"}'), data);
    expect(stringifyJson(result)).toBe('{"{{ id }}":[{"a":1}],"__proto__":0}');
    for (const text of ['{{ object }}', '{{ nodes["x"] | default: object }}'])
      expect(render(text, data)).toBe(data.object);
  });

  it.each([
    'gone',
    'none.a',
    'object.size',
    'object.first',
    'object.last',
    'list[2]',
    'list.length',
    'long.value',
    'object.constructor',
    'object.__proto__',
    'toString',
  ])('%s is unresolved', (path) => {
    for (const text of [
      `{{ ${path} }}`,
      `x {{ ${path} }}`,
      `{% if ${path} %}{% endif %}`,
      `{% for a in ${path} %}{% endfor %}`,
    ]) {
      expect(() => render(text, data)).toThrow(fault('unresolved_reference', path));
      expect(renderIfPresent(text, data)).toBeUndefined();
    }
  });

  it('names the keys that exist', () => {
    expect(() => render('{{ lines[0].cost }}', data)).toThrow('`lines[0]` has the keys n, price, paid');
    expect(() => render('x {{ gone }}', data)).toThrow('has the keys id, long');
  });

  it.each([
    ['{{ word | plus: 1 }}', 'expected a number'],
    ['{{ "1" | plus: 1 | default: 0 }}', 'to_number'],
    ['{{ 1 | times: none }}', 'null'],
    ['{{ list | sum }}', 'expected a number'],
    ['{{ 1 | divided_by: 0 }}', 'zero'],
    ['{% if "900" > 5000 %}{% endif %}', 'cannot compare'],
    ['{{ "invoice 12" | date: "%Y" }}', 'expected a date'],
    ['{{ "2027-02-30" | date: "%Y" }}', 'expected a date'],
    ['{{ "31 April 2027 10:00 +0100" | date: "%Y" }}', 'expected a date'],
    ['{% for i in (1..999999999) %}{% endfor %}', 'limit'],
    ['{% assign s = word %}{% for i in (1..40) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}', 'limit'],
  ])('%s is an error', (template, text) => {
    expect(() => renderIfPresent(template, data)).toThrow(fault('template_error', text));
  });

  it('refuses arithmetic on a number too long to write out', () => {
    expect(() => render('{{ n | plus: 1 }}', { n: parseJson('1e999999999') })).toThrow('1000 digits');
  });

  it('reads and prints dates in UTC unless given a zone', () => {
    vi.stubEnv('TZ', 'Asia/Tokyo');
    for (const at of ['2027-01-31T23:30:00', '2027-02-01T01:30:00+02:00', '31 January 2027 23:30', 1801438200]) {
      expect(render('{{ at | date: "%F %H:%M" }}', { at })).toBe('2027-01-31 23:30');
    }
    expect(render('{{ "2027-01-31T23:30:00Z" | date: "%H:%M", "Europe/Paris" }}', {})).toBe('00:30');
  });

  it('passes any text through unchanged, and adds any amounts exactly', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (a) => renderText('<{{ a }}>', { a }) === `<${a}>`),
      SEEDED,
    );
    fc.assert(
      fc.property(
        fc.integer(),
        fc.integer(),
        (a, b) => render('{{ a | plus: b | times: 100 }}', { a: a / 100, b: b / 100 }) === a + b,
      ),
      SEEDED,
    );
  });
});

describe('URLs', () => {
  const values = {
    base: 'https://erp.test/v1',
    odd: 'a b/../c?d#e',
    dots: '..',
    dot: '.',
    none: '',
    host: '.other.test',
  };
  const encoded = 'a%20b%2F..%2Fc%3Fd%23e';

  it.each([
    ['{{ base }}', values.base],
    ['{{ base }}/{{ odd }}?q={{ odd }}', `${values.base}/${encoded}?q=${encoded}`],
    ['/x/{{ odd | url_encode }}', `/x/${encoded}`],
    ['/x/{% if true %}{{ odd }}{% endif %}', `/x/${encoded}`],
    ['/x/{% capture c %}{{ odd }}{% endcapture %}{{ c }}', `/x/${encoded}`],
    ['/x?a={{ dots }}&b={{ none }}', '/x?a=..&b='],
    ['http://erp.test:{{ 8080 }}/x', 'http://erp.test:8080/x'],
  ])('%s gives %s', (template, url) => expect(renderUrl(template, values)).toBe(url));

  it.each([
    '/x/{{ dots }}/y',
    '/x/{{ dot }}{{ dot }}',
    '/x/{{ dots | url_encode }}?a',
    '/{{ none }}/y',
    'https://erp.test{{ host }}/x',
  ])('refuses %s', (template) => {
    expect(() => renderUrl(template, values)).toThrow(fault('template_error', 'a value'));
  });

  it('keeps any value in its own segment', () => {
    fc.assert(
      fc.property(
        fc.string().filter((a) => !/^\.{0,2}$/.test(a)),
        (a) => {
          const url = new URL(renderUrl('https://erp.test/x/{{ a }}/y?q={{ a }}', { a }));
          expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'x', a, 'y']);
          expect([...url.searchParams]).toEqual([['q', a]]);
        },
      ),
      SEEDED,
    );
  });
});

describe('references', () => {
  it('lists static prefixes, and leaves out locals', () => {
    const text = `{{ nodes.get-bill.output[0].a | default: run.id }} {% assign x = previous[item.key].b | default: 1 %}
      {% for l in trigger.input.lines %}{{ l.n }}{{ x }}{{ forloop.index }}{{ index }}{% endfor %}`;
    expect(references(text)).toEqual([
      { path: ['nodes', 'get-bill', 'output', 0, 'a'], hasDefault: true },
      { path: ['run', 'id'], hasDefault: false },
      { path: ['previous'], hasDefault: true },
      { path: ['item', 'key'], hasDefault: true },
      { path: ['trigger', 'input', 'lines'], hasDefault: false },
      { path: ['index'], hasDefault: false },
    ]);
  });

  it.each([
    '{{ a',
    '{{ }}',
    '{{ a b }}',
    '{{ a | default }}',
    '{{ a + 1 }}',
    '{{ a == }}',
    '{{ a | nope }}',
    '{{ a | constructor }}',
    '{% if a %}',
    '{% include "a" %}',
    '{% render "a" %}',
    '{% layout "a" %}',
    '{{ a | where_exp: "x", b }}',
  ])('refuses %s', (text) => {
    expect(() => references(text)).toThrow('not valid');
  });
});
