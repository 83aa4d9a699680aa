// Turns rsjsonnet's standard library into go-jsonnet's, which Argo CD uses.
function(own) own + {
  base64(input):: own.base64(if own.isString(input) then own.encodeUTF8(input) else input),
  base64Decode(str):: own.decodeUTF8(own.base64DecodeBytes(str)),
  parseYaml(str):: own.parseJson(own.native('argocd:yamlToJson')(str)),
  toString(a):: if own.isNumber(a) then own.native('argocd:numberText')(a) else own.toString(a),
}
