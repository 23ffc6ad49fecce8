export const FORM_TYPE = 'application/x-www-form-urlencoded';

/** A media type without its parameters, in lower case; empty if there is none. */
export const essenceOf = (type = ''): string => type.replace(/;.*/s, '').trim().toLowerCase();

export const isJsonType = (essence: string): boolean => /[/+]json$/.test(essence);
