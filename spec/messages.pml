/*
 * One slot with the recorders as separate processes. Each direction of each link holds one message, for any length of
 * time, so requests and replies arrive late and links overtake each other. A message is lost when the next one
 * replaces it.
 */
#include "rules.pml"

#define LINK(proposer, recorder) ((proposer) * RECORDERS + (recorder))

chan requests[PROPOSERS * RECORDERS] = [1] of { byte, byte };      /* step, proposal */
chan replies[PROPOSERS * RECORDERS] = [1] of { byte, byte, byte }; /* step asked, step reached, answer */

inline ask(r) {
    if
    :: full(requests[LINK(_pid, r)]) -> requests[LINK(_pid, r)] ? _, _
    :: empty(requests[LINK(_pid, r)])
    fi;
    compose(me, carried);
    requests[LINK(_pid, r)] ! me.step, carried
}

inline beginStep() {
    if
    :: me.step != before && me.step <= LAST_STEP -> ask(0); ask(1); ask(2)
    :: else
    fi;
    before = 0;
    asked = 0;
    reached = 0;
    carried = NONE
}

inline hear(r) {
    replies[LINK(_pid, r)] ? asked, reached, carried;
    before = me.step;
    if
    :: asked == me.step -> d_step { onReply(me, r, reached, carried) }
    :: else
    fi;
    beginStep()
}

active [PROPOSERS] proctype proposer() {
    Proposer me;
    byte before, asked, reached, carried;
    atomic { begin(me, _pid); beginStep() }
end:
    do
    :: atomic { hear(0) }
    :: atomic { hear(1) }
    :: atomic { hear(2) }
    od
}

inline serve(link) {
    requests[link] ? asked, carried;
    d_step { record(reg, asked, carried) };
    if
    :: full(replies[link]) -> replies[link] ? _, _, _
    :: empty(replies[link])
    fi;
    replies[link] ! asked, reg.step, ANSWER(reg, asked);
    asked = 0;
    carried = NONE
}

active [RECORDERS] proctype recorder() {
    Register reg;
    byte asked, carried;
end:
    do
    :: atomic { serve(LINK(0, _pid - PROPOSERS)) }
    :: atomic { serve(LINK(1, _pid - PROPOSERS)) }
    od
}
