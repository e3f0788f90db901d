package io.github.headgate.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.headgate.benchmarks.overload.limiters.Contender;
import io.github.headgate.benchmarks.overload.scenario.Scenario;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FieldFormatTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            s workers=1                           | a rate=1 work=1             | f:1: seconds must be given
            s seconds=9                           | a rate=1 work=1             | f:1: workers must be given
            s seconds=9 workers=1 skip=9          | a rate=1 work=1             | f:1: skip must leave
            s seconds=9 workers=1 wrokers=2       | a rate=1 work=1             | f:1: unknown or unused setting wrokers
            s seconds=9 workers=1 tries=0         | a rate=1 work=1             | f:1: tries must be a whole number
            s seconds=9 workers=1 pause=1         | a rate=1 work=1             | f:1: pause must be shorter
            s seconds=9 workers=1                 | a work=1                    | f:2: a stream needs one of
            s seconds=9 workers=1                 | a rate=-1 work=1            | f:2: rate: '-1' is not a number
            s seconds=9 workers=1                 | a rate=1,5 work=1           | f:2: rate: '5' is not second:value
            s seconds=9 workers=1                 | a rate=1,5:2,3:1 work=1     | f:2: rate: the seconds must be in order
            s seconds=9 workers=1                 | a rate=1 work=1 errors=2    | f:2: errors must be from 0 to 1
            s seconds=9 workers=1                 | a trace=absent.txt          | f:2: there is no trace
            s seconds=9 workers=1                 | a rate=1 work=1 scored=0    | f: scenario s has no scored stream
            """)
    void namesTheLineAndTheMistake(String scenario, String stream, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Scenarios.parse(scenario + ";" + stream))
                .withMessageStartingWith(message);
    }

    /** Ten callers come at once, each with one second of work. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            workers=10                                       | 100
            workers=2                                        | 40
            workers=2 timeout=1.5                            | 20
            workers=2,0.5:10                                 | 100
            workers=5 threads=10                             | 100
            workers=4 threads=11 thrash=0.1                  | 0
            workers=10 batching=5                            | 0
            workers=10 batching=10                           | 100
            workers=10 pause-every=0.4 pause=0.35         | 0
            workers=10 down-from=0 down-to=0.05              | 0
            workers=10 down-from=0 down-to=0.05 tries=2      | 100
            """)
    void theUpstreamBehavesAsDescribed(String upstream, double served) {
        Scenario scenario =
                Scenarios.parse("s seconds=1 deadline=2.5 " + upstream + "; a every=5 batch=10 work=1 sigma=0");
        assertThat(Contender.NONE.served(scenario, 1)).isEqualTo(served);
    }
}
