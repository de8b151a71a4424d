// Just enough of each engine's names for its example to compile. This checks the examples' use of the client, and
// says nothing about their use of the engines.
#nullable enable

namespace Godot
{
    public enum Key { Left, Right, Up, Down }
    public enum MouseButton { Left }
    public enum Colors { Black, Orange, White }
    public class ExportAttribute : System.Attribute { }
    public class InputEvent { }

    public class InputEventMouseButton : InputEvent
    {
        public bool Pressed => false;
        public MouseButton ButtonIndex => default;
    }

    public static class GD { public static void Print(string text) { } }
    public static class Input { public static bool IsKeyPressed(Key key) => false; }
    public static class Mathf { public static int FloorToInt(float value) => 0; }

    public struct Vector2
    {
        public float X, Y;
        public Vector2(float x, float y) => (X, Y) = (x, y);
        public static Vector2 operator -(Vector2 a, Vector2 b) => a;
        public static Vector2 operator /(Vector2 a, float b) => a;
    }

    public struct Rect2
    {
        public Rect2(float x, float y, float width, float height) { }
        public Vector2 Size => default;
    }

    public class Node2D
    {
        public Vector2 Position { get; set; }
        public virtual void _EnterTree() { }
        public virtual void _ExitTree() { }
        public virtual void _Process(double delta) { }
        public virtual void _UnhandledInput(InputEvent @event) { }
        public virtual void _Draw() { }
        public void QueueRedraw() { }
        public void DrawRect(Rect2 rect, Colors color) { }
        public void DrawCircle(Vector2 position, float radius, Colors color) { }
        public Rect2 GetViewportRect() => default;
        public Vector2 GetLocalMousePosition() => default;
    }
}

namespace UnityEngine
{
    public enum KeyCode { LeftArrow, RightArrow, UpArrow, DownArrow }
    public static class Application { public static bool runInBackground; }
    public static class Debug { public static void Log(object message) { } }
    public static class Input { public static bool GetKey(KeyCode key) => false; }
    public struct Vector3 { public Vector3(float x, float y, float z) { } }
    public class Transform { public Vector3 position; }
    public class GameObject { public Transform transform = new(); }

    public class MonoBehaviour
    {
        public Transform transform = new();
        public static T Instantiate<T>(T original) => original;
        public static void Destroy(object target) { }
    }
}
