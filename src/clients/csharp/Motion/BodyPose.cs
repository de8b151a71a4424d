#nullable enable

namespace Waystone
{
    /// <summary>In the order of a movement record's numbers.</summary>
    public enum Facing { South, West, East, North }

    /// <summary>Where to draw a body, in world tiles. A tile's centre is at .5, and Y grows southwards.</summary>
    public readonly struct BodyPose
    {
        internal BodyPose(Point at, Facing facing, bool isMoving) =>
            (X, Y, Facing, IsMoving) = (at.X, at.Y, facing, isMoving);

        public double X { get; }
        public double Y { get; }
        public Facing Facing { get; }
        public bool IsMoving { get; }

        internal Point At => new(X, Y);
    }
}
