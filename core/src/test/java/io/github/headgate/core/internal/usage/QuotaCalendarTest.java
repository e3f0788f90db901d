package io.github.headgate.core.internal.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.headgate.core.internal.policy.CalendarUnit;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaCalendarTest {

    /** Among them: changes at midnight, of half an hour and of two hours, and a day that never was. */
    private static final List<ZoneId> ZONES = Stream.of(
                    "UTC",
                    "Europe/Berlin",
                    "America/New_York",
                    "America/Sao_Paulo",
                    "America/Havana",
                    "America/St_Johns",
                    "Asia/Kathmandu",
                    "Asia/Beirut",
                    "Australia/Lord_Howe",
                    "Antarctica/Troll",
                    "Pacific/Apia",
                    "Pacific/Kiritimati",
                    "-12:00")
            .map(ZoneId::of)
            .toList();

    private static final List<CalendarUnit> WHOLE_DAYS =
            List.of(CalendarUnit.DAY, CalendarUnit.WEEK, CalendarUnit.MONTH, CalendarUnit.YEAR);

    private static long at(String instant) {
        return Instant.parse(instant).getEpochSecond();
    }

    private static <T> T oneOf(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static QuotaCalendar anyCalendar(CalendarUnit unit, Random random) {
        YearMonth month = YearMonth.of(2000 + random.nextInt(40), random.nextBoolean() ? 2 : 1 + random.nextInt(12));
        int day = random.nextBoolean() ? month.lengthOfMonth() - random.nextInt(3) : 1 + random.nextInt(28);
        return new QuotaCalendar(unit, oneOf(ZONES, random), month.atDay(day));
    }

    /** The model: it looks at one day, and does no arithmetic on dates. */
    private static boolean startsAPeriod(QuotaCalendar calendar, LocalDate day) {
        LocalDate anchor = calendar.anchor();
        return switch (calendar.unit()) {
            case HOUR, DAY -> true;
            case LIFETIME -> false;
            case WEEK -> day.getDayOfWeek() == DayOfWeek.MONDAY;
            case MONTH -> day.getDayOfMonth() == Math.min(anchor.getDayOfMonth(), day.lengthOfMonth());
            case YEAR ->
                day.getMonth() == anchor.getMonth()
                        && day.getDayOfMonth() == Math.min(anchor.getDayOfMonth(), day.lengthOfMonth());
        };
    }

    @Test
    void periodsAreThoseOfAWalkThroughTheDays() {
        Random random = new Random(13);
        for (int round = 0; round < 300; round++) {
            QuotaCalendar calendar = anyCalendar(oneOf(WHOLE_DAYS, random), random);
            LocalDate first = LocalDate.of(oneOf(List.of(2008, 2015, 2026, 2097), random), 1, 1);
            List<Long> starts = first.datesUntil(first.plusYears(6))
                    .filter(day -> startsAPeriod(calendar, day))
                    .map(day -> day.atStartOfDay(calendar.zone()).toEpochSecond())
                    .distinct()
                    .toList();
            for (int i = 0; i + 1 < starts.size(); i++) {
                Period expected = new Period(starts.get(i), starts.get(i + 1), calendar.zone());
                for (long time : List.of(
                        expected.start(),
                        expected.start() + 1800,
                        random.nextLong(expected.start(), expected.end()),
                        expected.end() - 1)) {
                    if (!calendar.periodAt(time).equals(expected)) {
                        assertThat(calendar.periodAt(time))
                                .as("%s at %s", calendar, Instant.ofEpochSecond(time))
                                .isEqualTo(expected);
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "MONTH, UTC, 2026-01-31, 2027-02-10T00:00:00Z, 2027-01-31T00:00:00Z, 2027-02-28T00:00:00Z",
        "MONTH, UTC, 2026-01-31, 2027-02-28T00:00:00Z, 2027-02-28T00:00:00Z, 2027-03-31T00:00:00Z",
        "MONTH, UTC, 2026-01-31, 2028-02-28T12:00:00Z, 2028-01-31T00:00:00Z, 2028-02-29T00:00:00Z",
        "YEAR, UTC, 2024-02-29, 2027-06-01T00:00:00Z, 2027-02-28T00:00:00Z, 2028-02-29T00:00:00Z",
        "DAY, Europe/Berlin, 2001-01-01, 2026-10-25T22:30:00Z, 2026-10-24T22:00:00Z, 2026-10-25T23:00:00Z",
        "HOUR, Europe/Berlin, 2001-01-01, 2026-10-25T01:30:00Z, 2026-10-25T01:00:00Z, 2026-10-25T02:00:00Z",
        "HOUR, Asia/Kolkata, 2001-01-01, 2026-10-25T01:00:00Z, 2026-10-25T00:30:00Z, 2026-10-25T01:30:00Z"
    })
    void knownPeriods(CalendarUnit unit, ZoneId zone, LocalDate anchor, String time, String start, String end) {
        assertThat(new QuotaCalendar(unit, zone, anchor).periodAt(at(time)))
                .isEqualTo(new Period(at(start), at(end), zone));
    }

    @Test
    void noChangeOfClockZoneOrAnchorGivesAShortOrARepeatedPeriod() {
        Random random = new Random(31);
        for (int round = 0; round < 500; round++) {
            CalendarUnit unit = oneOf(List.copyOf(EnumSet.range(CalendarUnit.HOUR, CalendarUnit.YEAR)), random);
            QuotaCalendar calendar = anyCalendar(unit, random);
            long time = at("2026-01-01T00:00:00Z") + random.nextInt(400 * 86_400);
            Period last = calendar.periodAt(time);
            for (int step = 0; step < 200; step++) {
                calendar = random.nextInt(4) == 0 ? anyCalendar(unit, random) : calendar;
                time += random.nextLong(-unit.longestSeconds() / 3, unit.longestSeconds() / 2);
                Period period = calendar.following(last, time);

                assertThat(period.end()).isGreaterThan(time);
                if (!period.equals(last)) {
                    assertThat(time).isGreaterThanOrEqualTo(last.end());
                    assertThat(period.start()).isBetween(last.end(), time);
                    assertThat(period.start())
                            .isLessThanOrEqualTo(
                                    calendar.periodAt(period.end() - 1).start());
                }
                last = period;
            }
        }
    }
}
