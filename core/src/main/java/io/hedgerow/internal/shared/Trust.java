package io.hedgerow.internal.shared;

/**
 * Whether this member can be sure that its directory holds every vote that it ever cast. It cannot if the directory may
 * have been put back from a copy, and is then <i>doubted</i> until each group has dealt with that. Used on the loop.
 */
public interface Trust {
    long NO_DOUBT = 0;

    /** Whether the members within reach have yet to say how far they saw this one get before it started. */
    boolean awaitsRecalls();

    /** A number that names the present doubt, or {@link #NO_DOUBT}. Incarnations from then on are greater. */
    long doubt();

    /** What raised the doubt, for an operator. */
    String reason();

    /** Whether the member is in touch, and neither it nor any other has seen this one further on than it is. */
    boolean isVouchedForBy(long member);

    /** Whether a witness, under whatever storage id, has said that it has not seen this member further on than it is. */
    default boolean isVouchedForByWitness() {
        return false;
    }

    /** Whether another member says that it is doubted itself. */
    boolean doubts(long member);

    /** Reports that a group's history holds a later incarnation of this member than the one that is running. */
    void superseded(long incarnation);
}
