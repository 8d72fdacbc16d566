export default async (url, env) => {
  Object.assign(process.env, env);
  return fetch(url).then(
    (response) => (url.endsWith("/unread") ? response.status : response.text()),
    (error) => error.cause.code,
  );
};
