#nullable enable
using System;
using System.Collections.Generic;
using System.IO;

namespace Waystone.Tests
{
    internal static class Check
    {
        /// <summary>JSON with single quotes, which C# 9 lets one write without escapes.</summary>
        public static JsonValue Json(string text) => JsonValue.Parse(text.Replace('\'', '"'));

        public static JsonValue Vectors(string name) => JsonValue.Parse(File.ReadAllText($"tests/vectors/{name}.json"));

        public static void True(bool condition, string what)
        {
            if (!condition) throw new Exception($"expected {what}");
        }

        public static void Equal<T>(T expected, T actual, string what = "") =>
            True(EqualityComparer<T>.Default.Equals(expected, actual), $"{expected}, got {actual} {what}");

        public static void Same(JsonValue expected, JsonValue actual, string what = "") =>
            True(expected.DeepEquals(actual), $"{expected}, got {actual} {what}");

        public static void Listed<T>(string expected, IEnumerable<T> actual) =>
            Equal(expected, string.Join(" ", actual));

        public static void Near(double expected, double actual) =>
            True(Math.Abs(expected - actual) < 1e-6, $"{expected}, got {actual}");

        public static T Throws<T>(Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                return error;
            }
            throw new Exception($"expected {typeof(T).Name}");
        }
    }
}
