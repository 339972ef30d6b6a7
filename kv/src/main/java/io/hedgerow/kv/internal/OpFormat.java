package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.kv.model.Txn;
import java.util.List;
import java.util.function.Function;

/** Operations, and the outlines of their outcomes, as bytes: a kind, and then the fields in the order of their record. */
final class OpFormat {
    private static final int GET = 0;
    private static final int PUT = 1;
    private static final int DELETE = 2;
    private static final int TXN = 3;

    private OpFormat() {}

    static void write(Output out, Op op, int depth) {
        if (op instanceof Put put) {
            out.number(PUT).bytes(put.key()).bytes(put.value()).number(put.lease());
            out.flag(put.keepValue()).flag(put.keepLease()).flag(put.returnPrevious());
        } else if (op instanceof Get get) {
            out.number(GET).range(get.range()).number(get.revision()).number(get.limit());
            out.constant(get.sortBy()).flag(get.descending()).constant(get.detail());
            out.number(get.created().min()).number(get.created().max());
            out.number(get.modified().min()).number(get.modified().max());
        } else if (op instanceof Delete delete) {
            out.number(DELETE).range(delete.range()).flag(delete.returnPrevious());
        } else if (op instanceof Txn txn) {
            int inner = deeper(depth);
            out.number(TXN).list(txn.conditions(), OpFormat::writeCondition);
            out.list(txn.onSuccess(), (to, nested) -> write(to, nested, inner));
            out.list(txn.onFailure(), (to, nested) -> write(to, nested, inner));
        }
    }

    static Op read(Input in, int depth) {
        return switch (in.below(TXN + 1)) {
            case PUT -> new Put(in.bytes(), in.bytes(), in.number(), in.flag(), in.flag(), in.flag());
            case GET ->
                new Get(
                        in.range(),
                        in.number(),
                        in.number(),
                        in.constant(Field.values()),
                        in.flag(),
                        in.constant(Get.Detail.values()),
                        new Get.Revisions(in.number(), in.number()),
                        new Get.Revisions(in.number(), in.number()));
            case DELETE -> new Delete(in.range(), in.flag());
            default -> {
                int inner = deeper(depth);
                Function<Input, Op> nested = from -> read(from, inner);
                yield new Txn(in.list(OpFormat::readCondition), in.list(nested), in.list(nested));
            }
        };
    }

    static void writeOutline(Output out, Outcome outcome) {
        out.number(outcome.revision());
        if (outcome instanceof Put.Result) out.number(PUT);
        else if (outcome instanceof Get.Result) out.number(GET);
        else if (outcome instanceof Delete.Result delete) out.number(DELETE).number(delete.deleted());
        else if (outcome instanceof Txn.Result txn)
            out.number(TXN).flag(txn.succeeded()).list(txn.outcomes(), OpFormat::writeOutline);
    }

    static Outcome readOutline(Input in, int depth) {
        long revision = in.number();
        return switch (in.below(TXN + 1)) {
            case PUT -> new Put.Result(revision, null);
            case GET -> new Get.Result(revision, List.of(), 0, false);
            case DELETE -> new Delete.Result(revision, in.number(), List.of());
            default -> {
                int inner = deeper(depth);
                yield new Txn.Result(revision, in.flag(), in.list(from -> readOutline(from, inner)));
            }
        };
    }

    private static void writeCondition(Output out, Condition condition) {
        out.range(condition.range()).constant(condition.field()).constant(condition.relation());
        out.number(condition.number()).bytes(condition.bytes());
    }

    private static Condition readCondition(Input in) {
        return new Condition(
                in.range(),
                in.constant(Field.values()),
                in.constant(Condition.Relation.values()),
                in.number(),
                in.bytes());
    }

    private static int deeper(int depth) {
        if (depth == Txn.MAX_DEPTH) throw new StoreException(Reason.TOO_DEEP);
        return depth + 1;
    }
}
