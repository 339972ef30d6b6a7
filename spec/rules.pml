/*
 * The rules of one QuePaxa slot, shared by the models. They follow Register.java and Proposer.java.
 *
 * A proposal is one number, 4 * priority + value, so that numbers order as proposals do: by priority, then by value.
 * Priorities are chosen, not drawn, so every outcome of the dice is checked, ties included.
 */

#ifndef ROUNDS
#define ROUNDS 2
#endif

#define PROPOSERS 2
#define RECORDERS 3
#define MAJORITY 2
#define FIRST_STEP 4
#define LAST_STEP (4 * ROUNDS + 2) /* The last round ends with its chance to decide. */
#define TOP 3
#define NONE 0

#define PROPOSAL(priority, value) (4 * (priority) + (value))
#define PRIORITY(proposal) ((proposal) / 4)
#define VALUE(proposal) ((proposal) % 4)
#define PHASE(step) ((step) % 4)
#define MAX(a, b) ((a) > (b) -> (a) : (b))
#define BIT(n) (1 << (n))
#define COUNT(bits) (((bits) & 1) + ((bits) >> 1 & 1) + ((bits) >> 2 & 1))

/* What a reply carries to a proposer at step `asked`. */
#define ANSWER(reg, asked) \
    ((asked) < reg.step || PHASE(reg.step) == 0 -> reg.first : (PHASE(reg.step) == 1 -> NONE : reg.previous))

typedef Register {
    unsigned step : 4;
    unsigned first : 4;
    unsigned best : 4;
    unsigned previous : 4
}

typedef Proposer {
    unsigned step : 4;
    unsigned proposal : 4;
    unsigned greatest : 4;
    unsigned answered : 3;
    unsigned tops : 2;
    bit leads
}

byte decision = NONE;

inline record(reg, at, offer) {
    if
    :: at < reg.step -> skip
    :: at == reg.step -> reg.best = MAX(reg.best, offer)
    :: at > reg.step ->
        reg.previous = (at == reg.step + 1 -> reg.best : NONE);
        reg.step = at;
        reg.first = offer;
        reg.best = offer
    fi;
    /* Nobody reads these, and forgetting them saves states. */
    reg.best = (PHASE(reg.step) == 0 || PHASE(reg.step) == 3 -> NONE : reg.best);
    reg.previous = (PHASE(reg.step) < 2 -> NONE : reg.previous)
}

inline enter(me, next, with) {
    me.proposal = (PHASE(next) == 0 -> VALUE(with) : with);
    me.step = next;
    me.leads = me.leads && me.step == FIRST_STEP;
    me.answered = 0;
    me.tops = 0;
    me.greatest = NONE
}

/* What goes to one recorder. */
inline compose(me, sent) {
    if
    :: PHASE(me.step) != 0 -> sent = me.proposal
    :: me.step == FIRST_STEP && me.leads -> sent = PROPOSAL(TOP, me.proposal)
    :: else ->
        if
        :: sent = PROPOSAL(1, me.proposal)
        :: sent = PROPOSAL(2, me.proposal)
        fi
    fi
}

inline decide(me, winner) {
    assert(VALUE(winner) != NONE);                      /* validity */
    assert(decision == NONE || decision == VALUE(winner)); /* agreement */
    decision = VALUE(winner);
    enter(me, LAST_STEP + 1, NONE)
}

inline finishStep(me) {
    assert(PHASE(me.step) == 1 || me.greatest != NONE);
    if
    :: me.step == FIRST_STEP && me.tops == MAJORITY -> decide(me, me.greatest)
    :: PHASE(me.step) == 2 && me.proposal == me.greatest -> decide(me, me.proposal)
    :: else ->
        if
        :: me.step == LAST_STEP -> enter(me, LAST_STEP + 1, NONE)
        :: else ->
            me.proposal = (PHASE(me.step) == 0 || PHASE(me.step) == 3 -> me.greatest : me.proposal);
            enter(me, me.step + 1, me.proposal)
        fi
    fi
}

/* A reply to a request of the proposer's present step. */
inline onReply(me, recorder, recorderStep, answer) {
    if
    :: recorderStep > me.step -> enter(me, recorderStep, answer)
    :: recorderStep <= me.step && (me.answered & BIT(recorder)) != 0 -> skip
    :: else ->
        me.answered = me.answered | BIT(recorder);
        me.greatest = MAX(me.greatest, answer);
        me.tops = me.tops + (me.step == FIRST_STEP && PRIORITY(answer) == TOP);
        if
        :: COUNT(me.answered) == MAJORITY -> finishStep(me)
        :: else
        fi
    fi
}

/* Proposer n offers value n + 1. The first of them may be the leader. */
inline begin(me, n) {
    enter(me, FIRST_STEP, n + 1);
    if
    :: n == 0 -> me.leads = true
    :: me.leads = false
    fi
}
