import Decimal from 'decimal';

/** "inv 1042" and "INV-1042" are one number, and an IBAN is the same with or without its spaces. */
const plain = (text) =>
  String(text ?? '')
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** NetSuite's external ids hold only ASCII. */
const ascii = (text) => encodeURIComponent(text).replaceAll('%', '_');

export function main({ invoice, order, earlier }) {
  const { number, currency, lines, total, iban } = invoice;
  const sum = Decimal.sum(0, ...lines.map((line) => line.amount));
  const differences = [];
  if (!sum.equals(total)) differences.push(`Its lines add up to ${sum}, and its total is ${total}.`);
  if (plain(currency) !== order.currency || !new Decimal(order.total).equals(total)) {
    differences.push(`It is for ${total} ${currency}, and the order for ${order.total} ${order.currency}.`);
  }
  return {
    key: `bill-${order.vendor_id}-${ascii(plain(number))}`,
    earlierBill: earlier.find((bill) => plain(bill.tranid) === plain(number))?.id ?? null,
    bankChanged: plain(iban) !== '' && plain(iban) !== plain(order.iban),
    differences,
    // The vendor is the order's. Approvers see the name on the invoice beside it.
    bill: {
      vendor: order.vendor,
      invoicedBy: invoice.vendor,
      number,
      order: invoice.order,
      currency,
      total,
      lines,
      ledgerCode: order.account ?? '',
    },
  };
}
