package io.hedgerow.internal.epaxos;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.Arrays;

/** A number for each row. It <em>covers</em> the instances up to those. Immutable. */
final class RowVector {
    private final long[] numbers;

    private RowVector(long[] numbers) {
        this.numbers = numbers;
    }

    static RowVector of(long... numbers) {
        return new RowVector(numbers.clone());
    }

    static RowVector read(Decoder in) {
        long[] numbers = new long[in.length()];
        Arrays.setAll(numbers, row -> InstanceId.readNumber(in));
        return new RowVector(numbers);
    }

    void write(Encoder out) {
        out.varint(numbers.length);
        for (long number : numbers) out.varint(number);
    }

    int rows() {
        return numbers.length;
    }

    long get(int row) {
        return numbers[row];
    }

    boolean covers(InstanceId id) {
        return numbers[id.row()] >= id.number();
    }

    /** Whether the other numbers cover all that these do. */
    boolean isWithin(long[] others) {
        for (int row = 0; row < numbers.length; row++) {
            if (numbers[row] > others[row]) return false;
        }
        return true;
    }

    /** How many instances it covers that the other numbers do not. */
    long countBeyond(long[] others) {
        long count = 0;
        for (int row = 0; row < numbers.length; row++) count += Math.max(0, numbers[row] - others[row]);
        return count;
    }

    /** Raises the other numbers until they cover all that these do. */
    void raise(long[] others) {
        for (int row = 0; row < numbers.length; row++) others[row] = Math.max(others[row], numbers[row]);
    }

    RowVector max(RowVector other) {
        long[] merged = toArray();
        other.raise(merged);
        return new RowVector(merged);
    }

    long[] toArray() {
        return numbers.clone();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof RowVector vector && Arrays.equals(numbers, vector.numbers);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(numbers);
    }

    @Override
    public String toString() {
        return Arrays.toString(numbers);
    }
}
