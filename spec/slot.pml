/*
 * One slot, where a request and its reply are one atomic action on a shared register. Proposers ask the recorders in
 * any order and as often as they like, and any reply may be lost.
 *
 * With -DRECORDERS_CRASH, a recorder may hold unsynced writes and lose them, any number of times. One recorder at a
 * time is unsynced: nobody can see such a write, so those of another could as well have come later.
 * With -DPROPOSER_CRASHES, proposer 0 restarts once, with a value that nobody has proposed yet.
 */
#include "rules.pml"

#define FRESH_VALUE 3

Register registers[RECORDERS];
Proposer proposers[PROPOSERS];

byte unsynced; /* a bit for the recorder whose disk is behind */
Register disk; /* what that disk holds */
hidden Register spare;

inline copy(from, to) {
    to.step = from.step;
    to.first = from.first;
    to.best = from.best;
    to.previous = from.previous
}

inline sync(r) {
    if
    :: unsynced == BIT(r) -> unsynced = 0; disk.step = 0; disk.first = NONE; disk.best = NONE; disk.previous = NONE
    :: else
    fi
}

/* Recorders are interchangeable, so sorting them makes one state of up to six. */
#define HAS(bits, r) ((bits) >> (r) & 1)
#define KEY(r) \
    (registers[r].step << 15 | registers[r].first << 11 | registers[r].best << 7 | registers[r].previous << 3 | \
     HAS(proposers[0].answered, r) << 2 | HAS(proposers[1].answered, r) << 1 | HAS(unsynced, r))
#define SWAPPED(bits, a, b) (HAS(bits, a) == HAS(bits, b) -> (bits) : (bits) ^ (BIT(a) | BIT(b)))

inline order(a, b) {
    if
    :: KEY(a) > KEY(b) ->
        copy(registers[a], spare);
        copy(registers[b], registers[a]);
        copy(spare, registers[b]);
        proposers[0].answered = SWAPPED(proposers[0].answered, a, b);
        proposers[1].answered = SWAPPED(proposers[1].answered, a, b);
        unsynced = SWAPPED(unsynced, a, b)
    :: else
    fi
}

inline tidy() {
    order(0, 1);
    order(1, 2);
    order(0, 1);
    r = 0;
    sent = NONE
}

#define ME proposers[_pid]

inline recordAndSync() {
    record(registers[r], ME.step, sent);
    sync(r)
}

inline recordUnsynced() {
    if
    :: unsynced == 0 -> unsynced = BIT(r); copy(registers[r], disk)
    :: else
    fi;
    record(registers[r], ME.step, sent)
}

active [PROPOSERS] proctype proposer() {
    byte r, sent;
    bit restarted;
    atomic { begin(ME, _pid) }
end:
    do
    :: atomic {
        ME.step <= LAST_STEP;
        if :: r = 0 :: r = 1 :: r = 2 fi;
        compose(ME, sent);
        if
        :: d_step {
            recordAndSync(); /* A reply waits for the disk. */
            sent = ANSWER(registers[r], ME.step);
            onReply(ME, r, registers[r].step, sent);
            tidy()
        }
        :: d_step { recordAndSync(); tidy() } /* The reply is lost. */
#ifdef RECORDERS_CRASH
        :: d_step {
            unsynced == 0 || unsynced == BIT(r);
            recordUnsynced();
            tidy()
        }
#endif
        fi
    }
#ifdef RECORDERS_CRASH
    :: d_step {
        _pid == 0 && unsynced != 0; /* A recorder crashes and restarts. */
        r = unsynced / 2;
        copy(disk, registers[r]);
        sync(r);
        tidy()
    }
#endif
#ifdef PROPOSER_CRASHES
    :: d_step {
        _pid == 0 && !restarted;
        restarted = true;
        ME.leads = false; /* It has forgotten where it used TOP. */
        enter(ME, FIRST_STEP, FRESH_VALUE)
    }
#endif
    od
}
