// Turns rsjsonnet's standard library into go-jsonnet's, which Argo CD uses.
function(own)
  local items(arr) = if own.isString(arr) then own.stringChars(arr) else arr;
  // UTF-8 starts every character past U+00FF with a byte above this one.
  local lastLatin1Lead = 195;
  local latin1Bytes(text) =
    local bytes = own.encodeUTF8(text);
    if own.length(own.filter(function(byte) byte > lastLatin1Lead, bytes)) == 0 then bytes
    else error 'std.base64 refuses a character past U+00FF; pass std.encodeUTF8(text) instead';
  own + {
    base64(input):: own.base64(if own.isString(input) then latin1Bytes(input) else input),
    base64Decode(str):: own.decodeUTF8(own.base64DecodeBytes(str)),
    foldl(func, arr, init):: own.foldl(func, items(arr), init),
    foldr(func, arr, init):: own.foldr(func, items(arr), init),
    parseYaml(str):: own.parseJson(own.native('argocd:yamlToJson')(str)),
    round(x):: if x < 0 then -own.round(-x) else own.round(x),
    strReplace(str, from, to)::
      if from == '' then error 'std.strReplace cannot replace an empty string'
      else own.strReplace(str, from, to),
    toString(a):: if own.isNumber(a) then own.native('argocd:numberText')(a) else own.toString(a),
  }
