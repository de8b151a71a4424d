#nullable enable
using System;
using System.Globalization;
using System.Text;

namespace Waystone
{
    /// <summary>Reads JSON. Unity and Godot share no parser, and one without reflection also suits IL2CPP.</summary>
    internal sealed class JsonParser
    {
        /// <summary>Above the 2,048 levels that the server can read, and far below what overflows a stack.</summary>
        private const int MaxDepth = 2100;

        private readonly string _text;
        private int _at;

        private JsonParser(string text) => _text = text;

        private char Next => _at < _text.Length ? _text[_at] : '\0';

        public static JsonValue Parse(string text)
        {
            var parser = new JsonParser(text);
            parser.Take('\uFEFF');
            var value = parser.ReadValue(0);
            parser.SkipSpace();
            return parser._at == text.Length ? value : throw parser.Expected("the end");
        }

        private JsonValue ReadValue(int depth)
        {
            if (depth > MaxDepth) throw Expected($"at most {MaxDepth} levels of nesting");
            if (TakeAfterSpace('{')) return ReadObject(depth);
            if (Take('[')) return ReadArray(depth);
            if (Take('"')) return ReadString();
            if (Take("true")) return true;
            if (Take("false")) return false;
            return Take("null") ? JsonValue.Null : ReadNumber();
        }

        private JsonValue ReadObject(int depth)
        {
            var fields = new JsonObject();
            if (TakeAfterSpace('}')) return fields;
            do
            {
                var name = TakeAfterSpace('"') ? ReadString() : throw Expected("a field's name");
                fields[name] = TakeAfterSpace(':') ? ReadValue(depth + 1) : throw Expected("a colon");
            } while (TakeAfterSpace(','));
            return Take('}') ? fields : throw Expected("a comma or }");
        }

        private JsonValue ReadArray(int depth)
        {
            var items = new JsonArray();
            if (TakeAfterSpace(']')) return items;
            do items.Add(ReadValue(depth + 1));
            while (TakeAfterSpace(','));
            return Take(']') ? items : throw Expected("a comma or ]");
        }

        private string ReadString()
        {
            StringBuilder? unescaped = null;
            while (true)
            {
                var start = _at;
                while (Next is >= ' ' and not ('"' or '\\')) _at++;
                var length = _at - start;
                if (Take('"'))
                {
                    return unescaped?.Append(_text, start, length).ToString() ?? _text.Substring(start, length);
                }
                if (!Take('\\')) throw Expected("a closing quote");
                (unescaped ??= new StringBuilder()).Append(_text, start, length).Append(ReadEscape());
            }
        }

        private char ReadEscape()
        {
            if (Take('u'))
            {
                if (_at + 4 > _text.Length ||
                    !ushort.TryParse(_text.AsSpan(_at, 4), NumberStyles.AllowHexSpecifier, null, out var code))
                {
                    throw Expected("four hex digits");
                }
                _at += 4;
                return (char)code;
            }
            var index = "\"\\/bfnrt".IndexOf(Next);
            if (index < 0) throw Expected("an escape");
            _at++;
            return "\"\\/\b\f\n\r\t"[index];
        }

        private JsonValue ReadNumber()
        {
            var start = _at;
            Take('-');
            if (!Take('0')) SkipDigits("a value");
            if (Take('.')) SkipDigits("a digit");
            if (Take('e') || Take('E'))
            {
                if (!Take('+')) Take('-');
                SkipDigits("a digit");
            }
            var digits = _text.AsSpan(start, _at - start);
            var culture = CultureInfo.InvariantCulture;
            if (long.TryParse(digits, NumberStyles.AllowLeadingSign, culture, out var whole)) return whole;
            if (double.TryParse(digits, NumberStyles.Float, culture, out var real) && double.IsFinite(real))
            {
                return real;
            }
            throw Expected("a number that fits a double");
        }

        private void SkipDigits(string what)
        {
            if (Next is < '0' or > '9') throw Expected(what);
            while (Next is >= '0' and <= '9') _at++;
        }

        private void SkipSpace()
        {
            while (Next is ' ' or '\t' or '\r' or '\n') _at++;
        }

        private bool TakeAfterSpace(char wanted)
        {
            SkipSpace();
            return Take(wanted);
        }

        private bool Take(char wanted)
        {
            if (Next != wanted) return false;
            _at++;
            return true;
        }

        private bool Take(string word)
        {
            if (string.CompareOrdinal(_text, _at, word, 0, word.Length) != 0) return false;
            _at += word.Length;
            return true;
        }

        private FormatException Expected(string what) =>
            new($"cannot read JSON: expected {what} at character {_at + 1}");
    }
}
