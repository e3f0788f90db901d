package io.github.headgate.core.internal.table;

import io.github.headgate.core.internal.policy.Boost;

/**
 * For the keys of one segment that have spent under a low factor or a boost, what they would owe at other prices. The
 * segment's monitor guards it. {@code budget.lua} applies the same rules to what Redis holds.
 *
 * <p>A key has the boost and the surcharge of its latest spend and, for each window, the instant at which it would be
 * full had it paid no surcharge.
 */
final class KeyPrices extends OpenAddressedMap {

    /**
     * A surcharge is forgiven once it is this many times the present one. At a smaller ratio, the instances and
     * services that share a key would keep forgiving each other's, since each has its own factor.
     */
    private static final int FORGIVEN_AT = 10;

    private static final int BOOST = 0;
    private static final int SURCHARGE = 1;
    private static final int FIRST_WINDOW = 2;

    KeyPrices(int windows) {
        super(FIRST_WINDOW + windows);
    }

    /** A slot must be free. */
    int enter(long key, long now) {
        int entry = add(key, now);
        setBoost(entry, 1);
        setSurcharge(entry, 0);
        return entry;
    }

    double boost(int entry) {
        return Double.longBitsToDouble(cell(entry, BOOST));
    }

    void setBoost(int entry, double boost) {
        setCell(entry, BOOST, Double.doubleToRawLongBits(boost));
    }

    void noteBoost(int entry, Pricing pricing) {
        if (pricing.boost != Boost.UNKNOWN) {
            setBoost(entry, pricing.boost);
        }
    }

    double surcharge(int entry) {
        return Double.longBitsToDouble(cell(entry, SURCHARGE));
    }

    void setSurcharge(int entry, double surcharge) {
        setCell(entry, SURCHARGE, Double.doubleToRawLongBits(surcharge));
    }

    boolean isForgivenAt(int entry, Pricing pricing) {
        return pricing.surcharge() * FORGIVEN_AT < surcharge(entry);
    }

    /** The part of a key's debt that is no surcharge. */
    long plainDebt(int entry, int window, long debt, long now) {
        return surcharge(entry) == 0 ? debt : Math.min(debt, Math.max(0, cell(entry, FIRST_WINDOW + window) - now));
    }

    void setPlainDebt(int entry, int window, long debt, long now) {
        setCell(entry, FIRST_WINDOW + window, now + debt);
    }

    void forget(long key) {
        int entry = find(key);
        if (entry != ABSENT) {
            remove(entry);
        }
    }

    /** Drops the keys that the segment no longer holds. */
    void retainKeysOf(OpenAddressedMap segment) {
        for (int index = 0; index < capacity(); index++) {
            int entry = slotAt(index);
            while (isTaken(entry) && segment.find(keyAt(entry)) == ABSENT) {
                remove(entry);
            }
        }
        fit();
    }
}
