-- An alarm is the game's record of a timer, and a ring is its handler's.

CREATE TABLE alarms (
    alarm_no bigserial PRIMARY KEY, world text, set_at timestamptz, due_at timestamptz, cancelled boolean DEFAULT false);
CREATE TABLE rings (event_id bigint);

CREATE FUNCTION set_alarm(world text, seconds float8, data jsonb DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    number bigint := nextval('alarms_alarm_no_seq');
    due_at timestamptz := clock_timestamp() + make_interval(secs => seconds);
BEGIN
    PERFORM waystone.set_timer(world, number::text, seconds, data);
    INSERT INTO alarms VALUES (number, world, clock_timestamp(), due_at);
END $$;

-- Takes the one whose time is nearest, to race with its firing.
CREATE FUNCTION cancel_alarm() RETURNS void LANGUAGE sql AS $$
    UPDATE alarms SET cancelled = waystone.cancel_timer(world, alarm_no::text)
    WHERE alarm_no = (SELECT timer_id::bigint FROM waystone.timers WHERE data IS NULL ORDER BY due_at LIMIT 1)
$$;

CREATE FUNCTION ring(event waystone.event) RETURNS void LANGUAGE sql AS $$
    INSERT INTO rings VALUES (event.event_id)
$$;
SELECT waystone.on_event('timer', 'ring');
