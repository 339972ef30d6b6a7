package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.consensus.Ballot;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.QuorumReads;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What voters say to each other. A message that may carry a proposal leaves it out if the receiver is taken to hold it.
 */
sealed interface Message {
    static Message read(Decoder in) {
        int tag = in.u8();
        return switch (tag) {
            case 0 -> new PreAccept(InstanceId.read(in), Proposal.read(in));
            case 1 -> new PreAccepted(InstanceId.read(in), RowVector.read(in));
            case 2 -> new Accept(InstanceId.read(in), Ballot.read(in), Outcome.read(in), readProposal(in));
            case 3 -> new Accepted(InstanceId.read(in), Ballot.read(in));
            case 4 -> new Commit(InstanceId.read(in), Outcome.read(in), readProposal(in));
            case 5 -> new Recover(InstanceId.read(in), Ballot.read(in), in.bool());
            case 6 ->
                new Promise(
                        InstanceId.read(in),
                        Ballot.read(in),
                        Optionals.read(in, Acceptance::read),
                        in.bool(),
                        in.bool(),
                        readProposal(in));
            case 7 -> new Validate(InstanceId.read(in), Ballot.read(in), readProposal(in));
            case 8 -> new Validated(InstanceId.read(in), Ballot.read(in), in.bool(), in.list(InstanceId::read));
            case 9 -> new Refused(InstanceId.read(in), Ballot.read(in));
            case 10 -> new Ask(in.list(InstanceId::read), in.list(InstanceId::read));
            case 11 -> new OutOfReach(in.u8());
            case 12 -> new Behind(RowVector.read(in));
            case 13 -> new Forward(in.list(Batch::read));
            case 14 -> new Poll(in.choice(Poll.KINDS), in.varint(), in.varint(), RowVector.read(in));
            case 15 -> new DiskProbe();
            default -> throw new MalformedException("unknown EPaxos message " + tag);
        };
    }

    void write(Encoder out);

    /** Whether it makes sense among so many voters, which the codec cannot know. */
    default boolean fits(int rows) {
        return true;
    }

    /** A message about one instance. */
    sealed interface About extends Message {
        InstanceId id();
    }

    /** From an owner, whose own answer is the initial vector. */
    record PreAccept(InstanceId id, Proposal proposal) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(0));
            proposal.write(out);
        }

        @Override
        public boolean fits(int rows) {
            return fitsIfPresent(proposal, rows);
        }
    }

    /** The initial vector, raised to cover every conflict that the voter has held. */
    record PreAccepted(InstanceId id, RowVector answer) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(1));
            answer.write(out);
        }

        @Override
        public boolean fits(int rows) {
            return answer.rows() == rows;
        }
    }

    record Accept(
            InstanceId id,
            Ballot ballot,
            Outcome outcome,
            @Nullable Proposal proposal) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(2));
            ballot.write(out);
            outcome.write(out);
            Optionals.write(out, proposal, Proposal::write);
        }

        @Override
        public boolean fits(int rows) {
            return outcome.fits(rows) && fitsIfPresent(proposal, rows);
        }
    }

    record Accepted(InstanceId id, Ballot ballot) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(3));
            ballot.write(out);
        }
    }

    record Commit(InstanceId id, Outcome outcome, @Nullable Proposal proposal) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(4));
            outcome.write(out);
            Optionals.write(out, proposal, Proposal::write);
        }

        @Override
        public boolean fits(int rows) {
            return outcome.fits(rows) && fitsIfPresent(proposal, rows);
        }
    }

    record Recover(InstanceId id, Ballot ballot, boolean lacksProposal) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(5));
            ballot.write(out);
            out.bool(lacksProposal);
        }
    }

    record Promise(
            InstanceId id,
            Ballot ballot,
            @Nullable Acceptance accepted,
            boolean matched,
            boolean holdsProposal,
            @Nullable Proposal proposal)
            implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(6));
            ballot.write(out);
            Optionals.write(out, accepted, Acceptance::write);
            Optionals.write(out.bool(matched).bool(holdsProposal), proposal, Proposal::write);
        }

        @Override
        public boolean fits(int rows) {
            return (accepted == null || accepted.outcome().fits(rows)) && fitsIfPresent(proposal, rows);
        }
    }

    /** Asks whether the proposal may commit with its initial vector. */
    record Validate(InstanceId id, Ballot ballot, @Nullable Proposal proposal) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(7));
            ballot.write(out);
            Optionals.write(out, proposal, Proposal::write);
        }

        @Override
        public boolean fits(int rows) {
            return fitsIfPresent(proposal, rows);
        }
    }

    /** Whether a committed instance rules the initial vector out, and which open ones still may. */
    record Validated(InstanceId id, Ballot ballot, boolean objects, List<InstanceId> suspects) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(8));
            ballot.write(out);
            out.bool(objects).list(suspects, InstanceId::write);
        }

        @Override
        public boolean fits(int rows) {
            return allFit(suspects, rows);
        }
    }

    /** The voter has promised this higher ballot. */
    record Refused(InstanceId id, Ballot promised) implements About {
        @Override
        public void write(Encoder out) {
            id.write(out.u8(9));
            promised.write(out);
        }
    }

    /** Asks for outcomes: of instances whose proposals the sender holds, and of those whose proposals it lacks too. */
    record Ask(List<InstanceId> held, List<InstanceId> lacking) implements Message {
        @Override
        public void write(Encoder out) {
            out.u8(10).list(held, InstanceId::write).list(lacking, InstanceId::write);
        }

        @Override
        public boolean fits(int rows) {
            return allFit(held, rows) && allFit(lacking, rows);
        }
    }

    /** Answers an {@link Ask}: the sender cannot reach this row's owner. */
    record OutOfReach(int row) implements Message {
        @Override
        public void write(Encoder out) {
            out.u8(11).u8(row);
        }

        @Override
        public boolean fits(int rows) {
            return row < rows;
        }
    }

    /** Answers any request about an instance that the sender has logged. */
    record Behind(RowVector logged) implements Message {
        @Override
        public void write(Encoder out) {
            logged.write(out.u8(12));
        }

        @Override
        public boolean fits(int rows) {
            return logged.rows() == rows;
        }
    }

    /** From a voter that cannot reach a majority. */
    record Forward(List<Batch> batches) implements Message {
        @Override
        public void write(Encoder out) {
            out.u8(13).list(batches, Batch::write);
        }
    }

    /** A step of a read. The incarnation is the reader's, so that it takes no answer to an earlier core for fresh. */
    record Poll(QuorumReads.Kind kind, long incarnation, long round, RowVector known) implements Message {
        private static final List<QuorumReads.Kind> KINDS = List.of(QuorumReads.Kind.values());

        @Override
        public void write(Encoder out) {
            known.write(out.u8(14).u8(KINDS.indexOf(kind)).varint(incarnation).varint(round));
        }

        @Override
        public boolean fits(int rows) {
            return known.rows() == rows;
        }
    }

    /** A voter sends this to itself, to learn when its disk has caught up. */
    record DiskProbe() implements Message {
        @Override
        public void write(Encoder out) {
            out.u8(15);
        }
    }

    private static @Nullable Proposal readProposal(Decoder in) {
        return Optionals.read(in, Proposal::read);
    }

    private static boolean fitsIfPresent(@Nullable Proposal proposal, int rows) {
        return proposal == null || proposal.initial().rows() == rows;
    }

    private static boolean allFit(List<InstanceId> ids, int rows) {
        return ids.stream().allMatch(id -> id.row() < rows);
    }
}
