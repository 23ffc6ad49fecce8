const pay = (body, next) => ({ type: 'http', credentialId: 'erp', method: 'POST', url: '/payments', body, next });
const review = (data) => ({
  ...{ type: 'approval', approvers: ['role:owner'], description: 'Pay this bill?', data },
  next: { approved: 'pay', rejected: 'stop', expired: 'stop' },
});
const stop = { type: 'end', fail: 'It was not approved.' };

/** Over 8 KB, so it is kept in a blob. */
export const SCAN = 'Café 7 € '.repeat(1200);
export const LONG_ID = 9007199254740993123n;

/** The agents of a fixture. Each has one run, which has sent a write and then waits. */
export const AGENTS = {
  approval: {
    open: pay({ ref: 'approval-before' }, 'scan'),
    scan: { type: 'transform', output: '{{ trigger.input.scan }}', next: 'review' },
    review: review({ id: '{{ trigger.input.id }}' }),
    pay: pay({ ref: 'approval-after' }, 'done'),
    done: { type: 'end', output: { id: '{{ nodes.review.output.data.id }}', scan: '{{ nodes.scan.output }}' } },
    stop,
  },
  loop: {
    bills: {
      ...{ type: 'forEach', items: ['small', 'large'], start: 'size' },
      nodes: {
        size: {
          ...{ type: 'decision', rules: [{ value: '{{ item }}', equals: 'large', exit: 'ask' }] },
          next: { ask: 'review', otherwise: 'pay' },
        },
        review: review({ bill: '{{ item }}' }),
        pay: pay({ ref: 'loop-{{ item }}' }, 'paid'),
        paid: { type: 'end', output: '{{ previous.body.id }}' },
        stop,
      },
    },
  },
  unknown: {
    pay: pay({ ref: 'unknown-lost' }, 'note'),
    note: pay({ ref: 'unknown-after' }, 'done'),
    done: { type: 'end', output: '{{ nodes.pay.output.body.id }}' },
  },
  timer: {
    open: pay({ ref: 'timer-before' }, 'pause'),
    pause: { type: 'wait', for: '1d', next: 'pay' },
    pay: pay({ ref: 'timer-after' }, 'done'),
    done: { type: 'end', output: '{{ nodes.open.output.body.id }}' },
  },
};

export const INPUTS = { approval: { id: LONG_ID, scan: SCAN } };

/** The ERP's answer: it takes every payment, and loses its answer to one. */
export function answerPayment({ body }) {
  const { ref } = JSON.parse(body);
  return ref === 'unknown-lost' ? 'drop' : { body: { id: ref } };
}

export const paymentsAt = (erp) => erp.received('/payments').map(({ body }) => JSON.parse(body).ref);
