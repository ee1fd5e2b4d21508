/** What is wrong with a server's certificate, by the code of the error that Node's TLS gave. */
export function certificateProblem(code: string): "untrusted" | "wrong_name" | "out_of_date" | undefined {
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return "wrong_name";
  if (code === "CERT_HAS_EXPIRED" || code === "CERT_NOT_YET_VALID") return "out_of_date";
  return /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|^CERT_|^INVALID_CA$/.test(code) ? "untrusted" : undefined;
}
