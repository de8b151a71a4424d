// For Unity 2021.2 or later. Attach it to a 2D scene's camera, give it a sprite's prefab, and press the arrow keys.
#nullable enable
using System.Collections.Generic;
using UnityEngine;
using Waystone;

public class WaystonePlayer : MonoBehaviour
{
    public string url = "http://127.0.0.1:8080";
    public GameObject bodyPrefab = null!;

    private readonly Dictionary<Body, GameObject> _sprites = new();
    private WaystoneClient _client = null!;
    private (int Dx, int Dy) _held;

    private void Awake()
    {
        Application.runInBackground = true;
        _client = new WaystoneClient(url, new ClientOptions { Login = () => Login.AsGuestAsync(url, "Unity") });
        _client.StatusChanged += status => Debug.Log($"{status} {_client.Error?.Message}");
        _client.View.BodyEntered += body => _sprites[body] = Instantiate(bodyPrefab);
        _client.View.BodyLeft += body =>
        {
            if (_sprites.Remove(body, out var sprite)) Destroy(sprite);
        };
        _client.ConnectAsync();
    }

    private void OnDestroy() => _client.Dispose();

    private void Update()
    {
        _client.Update();
        // One unit is one tile. Unity's y grows northwards, and Waystone's southwards.
        var direction = (Axis(KeyCode.LeftArrow, KeyCode.RightArrow), Axis(KeyCode.UpArrow, KeyCode.DownArrow));
        if (direction != _held)
        {
            _held = direction;
            _client.SteerAsync(_held.Dx, _held.Dy);
        }
        var now = _client.ServerTime;
        foreach (var (body, sprite) in _sprites)
        {
            var pose = _client.PoseOf(body, now);
            sprite.transform.position = new Vector3((float)pose.X, (float)-pose.Y, 0);
            if (body == _client.View.Me) transform.position = new Vector3((float)pose.X, (float)-pose.Y, -10);
        }
    }

    private static int Axis(KeyCode less, KeyCode more) => (Input.GetKey(more) ? 1 : 0) - (Input.GetKey(less) ? 1 : 0);
}
