#nullable enable

namespace Waystone
{
    /// <summary>Where a body is after a tick, and how it moves from then on. See docs/motion.md.</summary>
    internal readonly struct MovementRecord
    {
        public readonly long Id, X, Y;
        private readonly int _d;

        public MovementRecord(long id, long x, long y, int d) => (Id, X, Y, _d) = (id, x, y, d);

        public Facing Facing => (Facing)(_d & 3);
        public int Dx => ((_d >> 2) & 3) - 1;
        public int Dy => ((_d >> 4) & 3) - 1;
        public bool IsRunning => (_d & 64) != 0;
        public bool IsStill => Dx == 0 && Dy == 0;

        public static MovementRecord FromJson(JsonValue record) =>
            new(record[0].AsLong(), record[1].AsLong(), record[2].AsLong(), record[3].AsInt());
    }
}
