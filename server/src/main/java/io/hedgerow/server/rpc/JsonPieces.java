package io.hedgerow.server.rpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;

/** A reply as {@link Json#print} would spell it. */
final class JsonPieces extends Pieces {
    JsonPieces(String before, Reply reply, String after) {
        push(() -> text(before), () -> value(reply), () -> text(after));
    }

    @Override
    void whole(Message message) {
        text(Json.print(message));
    }

    @Override
    List<Runnable> message(List<Runnable> fields) {
        List<Runnable> steps = new ArrayList<>(List.of(() -> text("{")));
        for (Runnable field : fields) {
            if (steps.size() > 1) steps.add(() -> text(","));
            steps.add(field);
        }
        steps.add(() -> text("}"));
        return steps;
    }

    @Override
    void scalar(Message alone) {
        String object = Json.print(alone);
        text(object.substring(1, object.length() - 1));
    }

    @Override
    void field(FieldDescriptor field, Iterator<Reply> values) {
        text('"' + field.getName() + (field.isRepeated() ? "\":[" : "\":"));
        if (field.isRepeated()) push(() -> text("]"));
        Reply first = values.next();
        push(map(values, value -> () -> {
            text(",");
            value(value);
        }));
        value(first);
    }

    @Override
    void blob(Iterator<ByteString> slices) {
        text("\"");
        push(() -> text("\""));
        push(map(slices, slice -> () -> write(Base64.getEncoder().encode(slice.toByteArray()))));
    }

    private void text(String text) {
        write(text.getBytes(StandardCharsets.UTF_8));
    }
}
