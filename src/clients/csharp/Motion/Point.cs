#nullable enable
using System;

namespace Waystone
{
    /// <summary>A place or an offset, in world tiles.</summary>
    internal readonly struct Point
    {
        public readonly double X, Y;

        public Point(double x, double y) => (X, Y) = (x, y);

        public double Length => Math.Sqrt(X * X + Y * Y);

        public static Point CentreOf(long tileX, long tileY) => new(tileX + 0.5, tileY + 0.5);
        public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);
        public static Point operator -(Point a, Point b) => new(a.X - b.X, a.Y - b.Y);
        public static Point operator *(Point a, double factor) => new(a.X * factor, a.Y * factor);
    }
}
